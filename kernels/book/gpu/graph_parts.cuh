// What the two graph loops share: the kernel that takes a turn, and the graph of a large batch.
#pragma once

#include "common/gpu/cuda_check.hpp"
#include "kernels/book/gpu/phase_kernels.cuh"

namespace depthwall::book {

// Up to here one block is quicker than five more kernels.
inline constexpr u32 kOneBlockMessages = 32;

// Waits for packets, runs a small batch there and then, and says what should follow.
template <class Steering>
__global__ void __launch_bounds__(kBlockThreads)
    take_turn(const __grid_constant__ EngineView engine, const __grid_constant__ LoopShape shape, const u32* park,
              Steering steering) {
  __shared__ std::array<TeamScratch, kBlockWarps> scratch;
  __shared__ Turn turn;
  if (threadIdx.x == 0) {
    const bool running = wait_for_turn(engine, shape, park, turn);
    const bool is_large = running && workers_for(engine, turn, shape) > kOneBlockMessages / kBlockWarps;
    turn.workers = running && !is_large ? 1 : 0;
    if (is_large) engine.progress->turn = turn;
    steering.steer(running, is_large);
  }
  __syncthreads();
  if (turn.workers == 0) return;
  GpuExecutor executor(scratch[threadIdx.x / Warp::kLanes], 1, engine.progress->arrivals);
  turn.is_cut != 0 ? run_cut(executor, engine) : run_batch(executor, engine, turn.batch);
  __syncthreads();
  if (threadIdx.x == 0) turn.is_cut != 0 ? finish_cut(engine) : finish_batch(engine, turn.batch);
}

using Graph = std::shared_ptr<CUgraph_st>;
using Executable = std::shared_ptr<CUgraphExec_st>;

inline Graph new_graph() {
  cudaGraph_t graph = nullptr;
  check_cuda(cudaGraphCreate(&graph, 0), "creating a graph");
  return {graph, cudaGraphDestroy};
}

inline Executable instantiate(const Graph& graph, bool on_device, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  check_cuda(cudaGraphInstantiate(&executable, graph.get(), on_device ? cudaGraphInstantiateFlagDeviceLaunch : 0),
             "preparing a graph");
  Executable owner(executable, cudaGraphExecDestroy);
  check_cuda(cudaGraphUpload(executable, stream), "uploading a graph");
  return owner;
}

template <class... Parameters>
cudaGraphNode_t add_kernel(cudaGraph_t graph, const std::vector<cudaGraphNode_t>& after, void (*kernel)(Parameters...),
                           u32 blocks, u32 threads, std::type_identity_t<Parameters>... values) {
  std::array<void*, sizeof...(values)> arguments{static_cast<void*>(&values)...};
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), blocks, threads, 0, arguments.data(), nullptr};
  cudaGraphNode_t node = nullptr;
  check_cuda(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters),
             "adding a kernel to a graph");
  return node;
}

inline void add_large_batch(cudaGraph_t graph, const EngineView& engine, const LoopShape& shape) {
  const StageKernels kernels = stage_kernels(engine.feed);
  std::vector<cudaGraphNode_t> last;
  for (const std::vector<StageKernel>& phases : {kernels.phases, kernels.publishing}) {
    for (const StageKernel phase : phases)
      last = {add_kernel(graph, last, phase, shape.blocks - shape.readers, kBlockThreads, engine)};
  }
  if (shape.readers != 0)
    last.push_back(add_kernel(graph, {}, kernels.read_next, shape.readers, kBlockThreads, engine));
  add_kernel(graph, last, kernels.hand_over, 1, 1, engine);
}

}  // namespace depthwall::book
