#include "kernels/book/driver.hpp"

#include <optional>

#include "common/gpu/cuda_check.hpp"
#include "kernels/book/gpu/loops.hpp"
#include "kernels/book/team.hpp"

namespace depthwall::book {
namespace {

class GpuDriver final : public Driver {
 public:
  GpuDriver(const Backend& backend, const GpuSettings& settings)
      : backend_(backend), settings_(settings), lane_(backend, settings.multiprocessors) {
    if (settings.loop == Loop::kFused) settings_.batches_per_launch = 1;
  }

  [[nodiscard]] u32 lanes() const override { return kLanesMax; }

  // It needs a block for the dealers and one for owners.
  [[nodiscard]] bool streams() const override {
    return settings_.loop == Loop::kPersistent && settings_.batches_per_launch == 0 &&
           settings_.share_of(lane_.multiprocessors()) >= 2;
  }

  void attach(const EngineView& engine) override {
    const GpuPause pause;
    constexpr std::array kMakers{persistent_loop, graph_loop,       tail_launch_loop,
                                 persistent_loop, separate_kernels, separate_kernels};
    static_assert(kMakers.size() == kLoopNames.size());
    // The other forms keep no log.
    const auto make =
        engine.log.events != nullptr ? persistent_loop : kMakers.at(static_cast<std::size_t>(settings_.loop));
    lane_.enter();
    ResidentKernel::Launch launch = make(engine, settings_, lane_.multiprocessors());
    kernel_.emplace(backend_, lane_, std::move(launch));
  }

  // Asking the driver takes microseconds, which would delay a resident loop's results if done on every poll.
  void advance() override {
    const Nanos now = steady_now();
    if (now < next_check_ || !kernel_) return;
    if (is_resident(settings_.loop)) next_check_ = now + 200 * kMicrosecond;
    kernel_->keep_running();
  }

  void note_progress() override {
    if (is_resident(settings_.loop) && settings_.batches_per_launch == 0)
      next_check_ = steady_now() + 200 * kMicrosecond;
  }

  void park() override {
    if (kernel_) kernel_->park();
    next_check_ = 0;
  }

 private:
  Backend backend_;
  GpuSettings settings_;
  GpuLane lane_;
  std::optional<ResidentKernel> kernel_;
  Nanos next_check_ = 0;
};

}  // namespace

std::unique_ptr<Driver> make_gpu_driver(const Backend& backend, const GpuSettings& settings) {
  return std::make_unique<GpuDriver>(backend, settings);
}

}  // namespace depthwall::book
