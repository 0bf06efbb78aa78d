// The book engine as a CUDA graph that loops on the GPU.
//
//   WHILE running:  take a turn
//                   IF large:  (read -> resolve orders -> resolve replaces -> refresh) beside (read ahead) -> hand over
#include "kernels/book/gpu/graph_parts.cuh"
#include "kernels/book/gpu/loops.hpp"

namespace depthwall::book {
namespace {

struct Conditions {
  cudaGraphConditionalHandle running;
  cudaGraphConditionalHandle is_large;

  __device__ void steer(bool keeps_running, bool large) const {
    cudaGraphSetConditional(running, keeps_running ? 1 : 0);
    cudaGraphSetConditional(is_large, large ? 1 : 0);
  }
};

// Returns the graph of its body.
cudaGraph_t add_condition(cudaGraph_t graph, const std::vector<cudaGraphNode_t>& after,
                          cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type) {
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = handle;
  parameters.conditional.type = type;
  parameters.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  check_cuda(cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &parameters),
             "adding a condition to a graph");
  return parameters.conditional.phGraph_out[0];
}

Executable build_while_loop(const EngineView& engine, const LoopShape& shape, const u32* park, cudaStream_t stream) {
  const Graph graph = new_graph();
  Conditions steering{};
  check_cuda(cudaGraphConditionalHandleCreate(&steering.running, graph.get(), 1, cudaGraphCondAssignDefault),
             "creating a condition");
  cudaGraph_t body = add_condition(graph.get(), {}, steering.running, cudaGraphCondTypeWhile);
  check_cuda(cudaGraphConditionalHandleCreate(&steering.is_large, body), "creating a condition");
  cudaGraphNode_t turn = add_kernel(body, {}, take_turn<Conditions>, 1, kBlockThreads, engine, shape, park, steering);
  add_large_batch(add_condition(body, {turn}, steering.is_large, cudaGraphCondTypeIf), engine, shape);
  return instantiate(graph, false, stream);
}

}  // namespace

ResidentKernel::Launch graph_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  return [engine, shape = shape_phase_loop(settings, multiprocessors), graph = Executable()](cudaStream_t stream,
                                                                                             const u32* park) mutable {
    if (!graph) graph = build_while_loop(engine, shape, park, stream);
    return static_cast<int>(cudaGraphLaunch(graph.get(), stream));
  };
}

}  // namespace depthwall::book
