// Stands in for the kernels in a build without nvcc, where no GPU can be chosen.
#include "common/base/error.hpp"
#include "kernels/book/driver.hpp"
#include "kernels/log/resting_orders.hpp"
#include "kernels/research/sweep/sweeper.hpp"
#include "kernels/research/ticks/builder.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall {

std::unique_ptr<book::Driver> book::make_gpu_driver(const Backend& /*backend*/, const GpuSettings& /*settings*/) {
  throw Failure("{}", find_gpus().why_empty);
}

void event_log::list_on_gpu(int /*gpu*/, const OrderListing& /*listing*/) {
  throw Failure("{}", find_gpus().why_empty);
}

std::unique_ptr<stage::Stager> stage::make_gpu_stager(const Backend& /*backend*/) {
  throw Failure("{}", find_gpus().why_empty);
}

std::unique_ptr<ticks::Builder> ticks::make_gpu_builder(const Backend& /*backend*/, const book::EngineView& /*engine*/,
                                                        const TickConfig& /*config*/) {
  throw Failure("{}", find_gpus().why_empty);
}

std::unique_ptr<sweep::Sweeper> sweep::make_gpu_sweeper(const Backend& /*backend*/, const Plan& /*plan*/) {
  throw Failure("{}", find_gpus().why_empty);
}

}  // namespace depthwall
