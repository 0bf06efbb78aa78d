#include "kernels/book/driver.hpp"

#include "kernels/book/batch.hpp"
#include "kernels/book/cpu/serial_dispatcher.hpp"
#include "kernels/publish/cut_turn.hpp"

namespace depthwall::book {
namespace {

class CpuDriver final : public Driver {
 public:
  [[nodiscard]] u32 lanes() const override { return SingleLane::kLanes; }
  void attach(const EngineView& engine) override { engine_ = engine; }

  void advance() override {
    if (run_due_cut(lane_, engine_) || !plan_next_batch(engine_, kBatchMessages, batch_)) return;
    const bool is_logging = engine_.log.events != nullptr;
    // Playing each order publishes it at once, while the phases keep a ladder back until its event has ended.
    if (has_order_events(engine_.feed) && engine_.depth != 0) {
      is_logging ? run_batch<LoggingDispatcher>(lane_, engine_, batch_) : run_batch(lane_, engine_, batch_);
      return finish_batch(engine_, batch_);
    }
    has_context(engine_.feed) ? draft_and_place() : read();
    // What is left for these phases: names, status, trades, notices, and levels that a feed sets outright.
    if (engine_.session->batch.touched != 0) run_phase<kResolveOrders>(lane_, engine_, batch_);
    if (is_logging) run_phase<kLogEvents>(lane_, engine_, batch_);
    run_phase<kRefreshBooks>(lane_, engine_, batch_);
    run_phase<kAddTrades>(lane_, engine_, batch_);
    run_phase<kMatchBreaks>(lane_, engine_, batch_);
    finish_batch(engine_, batch_);
  }

 private:
  static constexpr u32 kBatchMessages = 2048;  // Few enough that the batch's scratch stays in cache.

  [[gnu::flatten]] void read() {
    for (u32 packet = 0; packet < batch_.packets; ++packet)
      read_packets(lane_, engine_, batch_, packet, 1, dispatcher_);
    dispatcher_.finish();
  }

  [[gnu::flatten]] void draft_and_place() {
    constexpr u32 kFetchAhead = 16;
    for (u32 packet = 0; packet < batch_.packets; ++packet) read_packets(lane_, engine_, batch_, packet, 1, Drafter{});
    run_phase<kOrderContexts>(lane_, engine_, batch_);
    for (u32 index = 0; index < batch_.messages; ++index) {
      const u16 ahead = engine_.drafts[lesser(index + kFetchAhead, batch_.messages - 1)].symbol;
      prefetch(&engine_.timelines[ahead]);
      place_messages(lane_, engine_, batch_, index, 1, dispatcher_);
    }
    dispatcher_.finish();
  }

  EngineView engine_{};
  Batch batch_{};
  SingleLane lane_;
  SerialDispatcher dispatcher_{engine_};
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::book
