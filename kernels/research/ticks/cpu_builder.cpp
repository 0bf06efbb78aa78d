// The node's serial engine changes books as it goes, so ticks use the phases, which leave them still until the last.
#include "kernels/book/batch.hpp"
#include "kernels/book/cpu/single_lane.hpp"
#include "kernels/research/bulk/cpu_machine.hpp"
#include "kernels/research/ticks/builder.hpp"
#include "kernels/research/ticks/tick_passes.hpp"

namespace depthwall::ticks {
namespace {

class CpuBuilder final : public Builder {
 public:
  CpuBuilder(const book::EngineView& engine, const TickConfig& config) : passes_({}, engine, config, kSegmentSteps) {}

  TickRows run(const book::Batch& batch) override {
    const book::EngineView& engine = passes_.engine();
    book::run_phase<kReadPackets>(lane_, engine, batch);
    if (has_context(engine.feed)) {
      book::run_phase<kOrderContexts>(lane_, engine, batch);
      book::run_phase<kPlaceMessages>(lane_, engine, batch);
    }
    book::run_phase<kResolveOrders>(lane_, engine, batch);
    book::run_phase<kResolveReplaces>(lane_, engine, batch);
    const TickRows rows = passes_.build(batch.messages);
    book::run_phase<kRefreshBooks>(lane_, engine, batch);
    book::finish_batch(engine, batch);
    return rows;
  }

  void forget_books() override { passes_.forget_books(); }

 private:
  static constexpr u32 kSegmentSteps = 256;

  book::SingleLane lane_;
  TickPasses<bulk::CpuMachine> passes_;
};

}  // namespace

std::unique_ptr<Builder> make_cpu_builder(const book::EngineView& engine, const TickConfig& config) {
  return std::make_unique<CpuBuilder>(engine, config);
}

}  // namespace depthwall::ticks
