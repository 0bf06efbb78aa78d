#include "kernels/book/batch.hpp"
#include "kernels/book/driver.hpp"

namespace depthwall::book {
namespace {

class SingleLane {
 public:
  static constexpr u32 kLanes = 1;
  static constexpr bool kPrefetches = true;

  static u32 lane() { return 0; }
  static void sync() {}
  static u32 votes(bool flag) { return flag ? 1 : 0; }
  template <class T>
  static T from_lane(const T& value, u32 /*lane*/) {
    return value;
  }
  static const u8* stage(const u8* bytes, u32 /*length*/) { return bytes; }
  static const u8* stage_own(const u8* bytes, u32 /*length*/) { return bytes; }
  TeamScratch& scratch() { return scratch_; }

 private:
  TeamScratch scratch_{};
};

class CpuDriver final : public Driver {
 public:
  using Team = SingleLane;

  [[nodiscard]] u32 lanes() const override { return Team::kLanes; }
  void attach(const EngineView& engine) override { engine_ = engine; }

  // Small enough that what one phase touches is still in cache for the next.
  void advance() override { run_next_batch(*this, engine_, lesser(engine_.batch_messages, 8192U)); }

  template <class Work>
  static void for_each(u32 items, const Work& work) {
    for (u32 i = 0; i < items; ++i) work(i);
  }

  template <class Work>
  void for_each_team(u32 items, const Work& work) {
    for (u32 i = 0; i < items; ++i) work(team_, i);
  }

  template <class Work>
  void share_among_teams(u32 items, u32& /*cursor*/, const Work& work) {
    for_each_team(items, work);
  }

  static u32 teams() { return 1; }
  static void end_phase(const EngineView& /*engine*/, Phase /*phase*/) {}

 private:
  EngineView engine_{};
  Team team_;
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::book
