// Asks a re-request server for overdue gaps, over UDP, and hands its replies to the sequencer.
#pragma once

#include "node/recovery/connection.hpp"
#include "node/sequencer.hpp"

namespace depthwall {

struct RequestLimits {
  u32 per_second = 1000;
  Nanos patience = kSecond;        // With a gap whose requests go unanswered.
  u64 gap_messages_max = 100'000;  // A longer gap is not asked for.
};

class Rerequester {
 public:
  static constexpr std::size_t kGapsAtOnce = 256;
  static constexpr Nanos kFirstRetry = 20 * kMillisecond;  // Doubling, up to the next.
  static constexpr Nanos kSlowestRetry = 250 * kMillisecond;

  Rerequester(Dial dial, const RequestLimits& limits) : dial_(std::move(dial)), limits_(limits) {}

  // Leaves alone the gaps that begin before `from`.
  int step(Sequencer& sequencer, u64 from, Nanos now);

  // Also takes a new port, so that no reply meant for the old session arrives in the next.
  void forget_session();

  // Whether more requests for the gap at the head of the sequence are pointless.
  [[nodiscard]] bool has_failed(const Sequencer& sequencer, Nanos now) const;

  [[nodiscard]] u64 requests() const { return requests_; }

 private:
  struct Asked {
    Nanos first_at;
    Nanos again_at;
    u32 times;
  };

  int receive(Sequencer& sequencer);
  int ask(const Sequencer& sequencer, u64 from, Nanos now);
  bool note_asking(u64 first, Nanos now);

  Dial dial_;
  RequestLimits limits_;
  std::unique_ptr<Connection> server_;
  Bytes reply_ = Bytes(65536);
  std::map<u64, Asked> asked_;  // By a gap's first message, so that the rest of a partly filled gap is a new one.
  Nanos turns_used_until_ = 0;
  Nanos look_at_ = 0;
  u64 requests_ = 0;
};

}  // namespace depthwall
