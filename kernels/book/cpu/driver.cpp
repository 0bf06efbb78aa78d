#include "kernels/book/driver.hpp"

#include "kernels/book/batch.hpp"
#include "kernels/book/cpu/batch_player.hpp"
#include "kernels/book/cpu/cutter.hpp"
#include "kernels/publish/cut_turn.hpp"

namespace depthwall::book {
namespace {

// Few enough that each thread's share stays in its cache, and that a node soon looks at its lines again.
u32 batch_messages_for(u32 threads) { return threads * (threads == 1 ? 2048 : threads <= 4 ? 4096 : 8192); }

class CpuDriver final : public Driver {
 public:
  explicit CpuDriver(const CpuSettings& settings) : settings_(settings), player_(settings) {}

  [[nodiscard]] u32 lanes() const override { return SingleLane::kLanes; }
  void attach(const EngineView& engine) override {
    engine_ = engine;
    player_.attach(engine, level_update());
  }

  void advance() override {
    if (is_cut_due(engine_, engine_.cursors->cut_call)) return cut();
    Batch batch{};
    if (!plan_next_batch(engine_, lesser(batch_messages_for(settings_.threads), engine_.batch_messages), batch)) return;
    player_.play_orders(batch);
    player_.finish(batch);
  }

 private:
  void cut() {
    begin_cut(engine_);
    run_cut_phase<kAssignWideRows>(lane_, engine_);
    // As many as the last batch had parts, so that each thread mostly reads the rows that it wrote.
    cutter_.cut(engine_, player_.threads(), std::bit_floor(player_.parts()));
    finish_cut(engine_);
  }

  [[nodiscard]] LevelUpdate level_update() const {
    if (!settings_.keeps_levels) return LevelUpdate::kNone;
    return has_order_events(engine_.feed) && engine_.depth != 0 ? LevelUpdate::kPhase : LevelUpdate::kListed;
  }

  CpuSettings settings_;
  EngineView engine_{};
  SingleLane lane_;
  BatchPlayer player_;
  Cutter cutter_;
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver(const CpuSettings& settings) { return std::make_unique<CpuDriver>(settings); }

}  // namespace depthwall::book
