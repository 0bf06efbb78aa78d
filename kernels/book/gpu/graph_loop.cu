// The book engine as a CUDA graph that loops on the GPU, and the same kernels launched one by one from the host.
//
//   WHILE running:  wait for packets; run a small batch there and then
//                   IF large:  (read -> resolve orders -> resolve replaces -> refresh) beside (read ahead) -> hand over
//
// The tail-launch form has the same two parts as graphs that launch each other from the device.
#include "kernels/book/gpu/loops.hpp"
#include "kernels/book/gpu/phase_kernels.cuh"

namespace depthwall::book {
namespace {

// Up to here one block is quicker than five more kernels.
constexpr u32 kOneBlockMessages = 32;

struct Steering {
  cudaGraphConditionalHandle running;
  cudaGraphConditionalHandle is_large;
  cudaGraphExec_t large_batch;  // Set for tail launches, which use no conditions.
};

__device__ void steer(const Steering& steering, bool running, bool is_large) {
  if (steering.large_batch == nullptr) {
    cudaGraphSetConditional(steering.running, running ? 1 : 0);
    cudaGraphSetConditional(steering.is_large, is_large ? 1 : 0);
    return;
  }
  if (is_large) cudaGraphLaunch(steering.large_batch, cudaStreamGraphTailLaunch);
  if (running) cudaGraphLaunch(cudaGetCurrentGraphExec(), cudaStreamGraphTailLaunch);
}

__global__ void __launch_bounds__(kBlockThreads)
    take_turn(const __grid_constant__ EngineView engine, const __grid_constant__ LoopShape shape, const u32* park,
              Steering steering) {
  __shared__ std::array<TeamScratch, kBlockWarps> scratch;
  __shared__ Turn turn;
  if (threadIdx.x == 0) {
    const bool running = wait_for_turn(engine, shape, park, turn);
    const bool is_large = running && (turn.batch.messages > kOneBlockMessages || turn.ahead.packets != 0);
    turn.workers = running && !is_large ? 1 : 0;
    if (is_large) engine.progress->turn = turn;
    steer(steering, running, is_large);
  }
  __syncthreads();
  if (turn.workers == 0) return;
  GpuExecutor executor(scratch[threadIdx.x / Warp::kLanes], 1, engine.progress->arrivals);
  run_batch(executor, engine, turn.batch);
  __syncthreads();
  if (threadIdx.x == 0) finish_batch(engine, turn.batch);
}

__global__ void __launch_bounds__(kBlockThreads, kBlocksPerMultiprocessor)
    read_next(const __grid_constant__ EngineView engine) {
  read_ahead(engine, Batch{engine.progress->turn.ahead}, blockIdx.x, gridDim.x);
}

__global__ void hand_over(const __grid_constant__ EngineView engine) {
  if (engine.progress->turn.batch.packets == 0) return;
  note_phase_end(engine, kRefreshBooks);
  finish_batch(engine, engine.progress->turn.batch);
}

// For a host that has already found the packets, and perhaps copied them.
__global__ void begin_turn(const __grid_constant__ EngineView engine, Batch batch) {
  engine.progress->turn.batch = batch;
  engine.progress->phase_began = gpu_time_ns();
}

using Graph = std::shared_ptr<CUgraph_st>;
using Executable = std::shared_ptr<CUgraphExec_st>;

Graph new_graph() {
  cudaGraph_t graph = nullptr;
  check_cuda(cudaGraphCreate(&graph, 0), "creating a graph");
  return {graph, cudaGraphDestroy};
}

Executable instantiate(const Graph& graph, bool on_device, cudaStream_t stream) {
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

void add_large_batch(cudaGraph_t graph, const EngineView& engine, const LoopShape& shape) {
  std::vector<cudaGraphNode_t> last;
  for (const PhaseKernel phase : phase_kernels()) {
    last = {add_kernel(graph, last, phase, shape.blocks - shape.readers, kBlockThreads, engine)};
  }
  if (shape.readers != 0) last.push_back(add_kernel(graph, {}, read_next, shape.readers, kBlockThreads, engine));
  add_kernel(graph, last, hand_over, 1, 1, engine);
}

Executable build_while_loop(const EngineView& engine, const LoopShape& shape, const u32* park, cudaStream_t stream) {
  const Graph graph = new_graph();
  Steering steering{};
  check_cuda(cudaGraphConditionalHandleCreate(&steering.running, graph.get(), 1, cudaGraphCondAssignDefault),
             "creating a condition");
  cudaGraph_t body = add_condition(graph.get(), {}, steering.running, cudaGraphCondTypeWhile);
  check_cuda(cudaGraphConditionalHandleCreate(&steering.is_large, body), "creating a condition");
  cudaGraphNode_t turn = add_kernel(body, {}, take_turn, 1, kBlockThreads, engine, shape, park, steering);
  add_large_batch(add_condition(body, {turn}, steering.is_large, cudaGraphCondTypeIf), engine, shape);
  return instantiate(graph, false, stream);
}

std::array<Executable, 2> build_tail_loop(const EngineView& engine, const LoopShape& shape, const u32* park,
                                          cudaStream_t stream) {
  const Graph large = new_graph();
  add_large_batch(large.get(), engine, shape);
  const Executable large_batch = instantiate(large, true, stream);
  const Graph turn = new_graph();
  add_kernel(turn.get(), {}, take_turn, 1, kBlockThreads, engine, shape, park,
             Steering{.large_batch = large_batch.get()});
  return {instantiate(turn, true, stream), large_batch};
}

// Copies a batch's descriptors and each run of neighbouring packets, as a program without zero-copy would.
void copy_batch(const EngineView& engine, Batch& batch, PacketDescriptor* staged, cudaStream_t stream) {
  u64 used = 0;
  for (u32 first = 0, end = 0; first < batch.packets; first = end) {
    const auto packet = [&](u32 n) { return engine.packets[(batch.first_packet + n) & engine.ring_mask]; };
    const u8* begin = packet(first).address;
    const u8* limit = begin;
    for (; end < batch.packets && packet(end).address >= limit && packet(end).address < limit + 16; ++end) {
      staged[end] = packet(end);
      limit = staged[end].address + staged[end].length;
    }
    if (used + (limit - begin) + 16 > engine.copy_bytes) continue;
    cudaMemcpyAsync(engine.copied_packets + used, begin, limit - begin, cudaMemcpyHostToDevice, stream);
    for (u32 n = first; n < end; ++n) staged[n].address = engine.copied_packets + used + (staged[n].address - begin);
    used += (limit - begin + 15) / 16 * 16;
  }
  cudaMemcpyAsync(engine.copied_descriptors, staged, batch.packets * sizeof(PacketDescriptor), cudaMemcpyHostToDevice,
                  stream);
  batch.copy = 1;
}

}  // namespace

ResidentKernel::Launch graph_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  return [engine, shape = shape_phase_loop(settings, multiprocessors), loop = settings.loop,
          graphs = std::array<Executable, 2>{}](cudaStream_t stream, const u32* park) mutable {
    if (!graphs[0] && loop == Loop::kGraph) graphs[0] = build_while_loop(engine, shape, park, stream);
    if (!graphs[0]) graphs = build_tail_loop(engine, shape, park, stream);
    return static_cast<int>(cudaGraphLaunch(graphs[0].get(), stream));
  };
}

ResidentKernel::Launch separate_kernels(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  int gpu = 0;
  check_cuda(cudaGetDevice(&gpu), "finding the GPU");
  const bool copies = settings.loop == Loop::kCopies;
  const Buffer staged =
      Buffer::of<PacketDescriptor>({.gpu = gpu}, Placement::kPinned, copies ? engine.batch_messages : 0);
  return [=, blocks = shape_phase_loop(settings, multiprocessors).blocks, tail = RingPosition{}, batches = 0U](
             cudaStream_t stream, const u32* /*park*/) mutable {
    Batch batch{};
    const bool has_room = batches - handoff::acquire(engine.cursors->results_taken) < kResultSlots;
    if (has_room && plan_batch(engine, tail, handoff::acquire(engine.cursors->head), engine.batch_messages, batch)) {
      batch.result_slot = batches++ % kResultSlots;
      tail = end_of(batch);
      if (copies) copy_batch(engine, batch, staged.as<PacketDescriptor>(), stream);
    }
    begin_turn<<<1, 1, 0, stream>>>(engine, batch);
    const u32 grid = lesser(batch.messages / kBlockWarps + 1, blocks);
    for (const PhaseKernel phase : phase_kernels()) phase<<<grid, kBlockThreads, 0, stream>>>(engine);
    hand_over<<<1, 1, 0, stream>>>(engine);
    return static_cast<int>(cudaPeekAtLastError());
  };
}

}  // namespace depthwall::book
