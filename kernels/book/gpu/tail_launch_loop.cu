// The book engine as two graphs that are launched from the device: one takes a turn, and queues the other and itself.
// CUDA allows no such launch in a conditional graph's body, so this shares no kernel that launches with graph_loop.cu.
#include "kernels/book/gpu/graph_parts.cuh"
#include "kernels/book/gpu/loops.hpp"

namespace depthwall::book {
namespace {

struct TailLaunches {
  cudaGraphExec_t large_batch;

  __device__ void steer(bool keeps_running, bool large) const {
    if (large) cudaGraphLaunch(large_batch, cudaStreamGraphTailLaunch);
    if (keeps_running) cudaGraphLaunch(cudaGetCurrentGraphExec(), cudaStreamGraphTailLaunch);
  }
};

std::array<Executable, 2> build_tail_loop(const EngineView& engine, const LoopShape& shape, const u32* park,
                                          cudaStream_t stream) {
  const Graph large = new_graph();
  add_large_batch(large.get(), engine, shape);
  const Executable large_batch = instantiate(large, true, stream);
  const Graph turn = new_graph();
  add_kernel(turn.get(), {}, take_turn<TailLaunches>, 1, kBlockThreads, engine, shape, park,
             TailLaunches{large_batch.get()});
  return {instantiate(turn, true, stream), large_batch};
}

}  // namespace

ResidentKernel::Launch tail_launch_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  return [engine, shape = shape_phase_loop(settings, multiprocessors), graphs = std::array<Executable, 2>{}](
             cudaStream_t stream, const u32* park) mutable {
    if (!graphs[0]) graphs = build_tail_loop(engine, shape, park, stream);
    return static_cast<int>(cudaGraphLaunch(graphs[0].get(), stream));
  };
}

}  // namespace depthwall::book
