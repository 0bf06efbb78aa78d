#include "common/gpu/gpu_memory.hpp"
#include "kernels/book/gpu/phase_kernels.cuh"
#include "kernels/research/bulk/gpu_machine.cuh"
#include "kernels/research/ticks/builder.hpp"
#include "kernels/research/ticks/tick_passes.hpp"

namespace depthwall::ticks {
namespace {

class GpuBuilder final : public Builder {
 public:
  GpuBuilder(const Backend& backend, const book::EngineView& engine, const TickConfig& config)
      : gpu_(backend.gpu),
        passes_(backend, engine, config, kSegmentSteps),
        blocks_(book::shape_phase_loop({}, backend.multiprocessors).blocks) {}

  TickRows run(const book::Batch& batch) override {
    use_gpu(gpu_);
    const book::EngineView& engine = passes_.engine();
    const book::StageKernels kernels = book::stage_kernels(engine.feed);
    const auto run_phase = [&](book::StageKernel phase) { phase<<<blocks_, book::kBlockThreads>>>(engine); };
    kernels.begin_turn<<<1, 1>>>(engine, batch);
    std::for_each(kernels.phases.begin(), kernels.phases.end() - 1, run_phase);
    const TickRows rows = passes_.build(batch.messages);
    run_phase(kernels.phases.back());
    kernels.hand_over<<<1, 1>>>(engine);
    check_cuda(cudaPeekAtLastError(), "building ticks");
    check_cuda(cudaStreamSynchronize(nullptr), "building ticks");
    return rows;
  }

  void forget_books() override { passes_.forget_books(); }

 private:
  static constexpr u32 kSegmentSteps = 16;

  int gpu_;
  TickPasses<bulk::GpuMachine> passes_;
  u32 blocks_;
};

}  // namespace

std::unique_ptr<Builder> make_gpu_builder(const Backend& backend, const book::EngineView& engine,
                                          const TickConfig& config) {
  return std::make_unique<GpuBuilder>(backend, engine, config);
}

}  // namespace depthwall::ticks
