// A stream's dealers and owners, who take their steps in any order that their turns allow.
#pragma once

#include "kernels/book/stream/dealer.hpp"
#include "tests/support/fibre_team.hpp"

namespace depthwall::test {

class ShuffledStream {
 public:
  // All three must outlive it.
  ShuffledStream(const book::EngineView& engine, Fibres& fibres, std::mt19937_64& random, u32 tag);

  // One dealer or owner takes a step, if it can. False once all have finished.
  bool step(bool must_end);

  // It then lacks only its last phases.
  book::Batch finish();

 private:
  static constexpr u32 kDealers = 3;
  static constexpr u32 kOwners = 5;

  enum class Stage : u8 { kFetch, kDraft, kBeginRun, kDecide, kDeal, kStore, kFile, kAcknowledge, kDone };

  struct Dealer {
    Stage stage = Stage::kFetch;
    u32 window = 0;
    bool awaits_stores = false;
    bool has_dealt = false;
    Fibres fibres;  // Its scratch holds the window until that is drafted.
    std::array<book::Dealer, kTeamLanes> lanes;
  };

  struct Owner {
    u32 tasks = 0;
    bool is_stopped = false;
  };

  void step(Dealer& dealer, bool must_end);
  [[nodiscard]] bool may_step(const Dealer& dealer) const;
  void fetch(Dealer& dealer, bool must_end);
  template <class Task, u32 Stride>
  void step(Owner& owner, book::MailboxRing<Task, Stride> tasks);

  const book::EngineView& engine_;
  Fibres& fibres_;
  std::mt19937_64& random_;
  book::Stream stream_;
  book::Batch batch_;
  book::Dealing dealing_{};
  std::array<Dealer, kDealers> dealers_;
  std::array<Owner, kOwners> owners_;
  u32 windows_ = 0;
};

}  // namespace depthwall::test
