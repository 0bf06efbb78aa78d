#include "kernels/book/driver.hpp"

#include "kernels/book/batch.hpp"
#include "kernels/book/cpu/serial_filer.hpp"

namespace depthwall::book {
namespace {

class CpuDriver final : public Driver {
 public:
  [[nodiscard]] u32 lanes() const override { return SingleLane::kLanes; }
  void attach(const EngineView& engine) override { engine_ = engine; }

  [[gnu::flatten]] void advance() override {
    if (!plan_next_batch(engine_, kBatchMessages, batch_)) return;
    for (u32 packet = 0; packet < batch_.packets; ++packet) read_packets(lane_, engine_, batch_, packet, 1, filer_);
    filer_.finish();
    // What is left for these phases: names, status, trades, notices, and levels that a feed sets outright.
    if (engine_.session->batch.touched != 0) run_phase<kResolveOrders>(lane_, engine_, batch_);
    run_phase<kRefreshBooks>(lane_, engine_, batch_);
    finish_batch(engine_, batch_);
  }

 private:
  static constexpr u32 kBatchMessages = 2048;  // Few enough that the batch's scratch stays in cache.

  EngineView engine_{};
  Batch batch_{};
  SingleLane lane_;
  SerialFiler filer_{engine_, batch_};
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::book
