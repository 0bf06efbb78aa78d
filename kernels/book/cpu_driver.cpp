#include "kernels/book/batch.hpp"
#include "kernels/book/driver.hpp"
#include "kernels/book/prefetch.hpp"

namespace depthwall::book {
namespace {

class SingleLane {
 public:
  static constexpr u32 kLanes = 1;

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
  [[gnu::flatten]] void advance() override {
    phase_ = kReadPackets;
    if (plan_next_batch(engine_, 8192, batch_)) run_whole_batch(*this, engine_, batch_);
  }

  template <class Work>
  void for_each(u32 items, const Work& work) {
    for (u32 i = 0; i < items; ++i) {
      if (phase_ == kResolveOrders) prefetch_for_resolving(engine_, batch_, i);
      work(i);
    }
  }

  template <class Work>
  void for_each_team(u32 items, const Work& work) {
    for (u32 i = 0; i < items; ++i) {
      if (phase_ == kReadPackets) prefetch_for_reading(engine_, batch_, i);
      work(team_, i);
    }
  }

  template <class Work>
  void share_among_teams(u32 items, u32& /*cursor*/, const Work& work) {
    for (u32 i = 0; i < items; ++i) {
      prefetch_for_refreshing(engine_, i, items);
      work(team_, i);
    }
  }

  static u32 teams() { return 1; }
  void end_phase(const EngineView& /*engine*/, Phase ended) { phase_ = static_cast<Phase>(ended + 1); }

 private:
  EngineView engine_{};
  Batch batch_{};
  Phase phase_ = kReadPackets;
  Team team_;
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::book
