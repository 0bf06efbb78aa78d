// The book engine launched from the host, a kernel for each phase, with or without copying the packets first.
#include "common/gpu/cuda_check.hpp"
#include "kernels/book/gpu/loops.hpp"
#include "kernels/book/gpu/phase_kernels.cuh"

namespace depthwall::book {
namespace {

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
    used += align_up(limit - begin);
  }
  cudaMemcpyAsync(engine.copied_descriptors, staged, batch.packets * sizeof(PacketDescriptor), cudaMemcpyHostToDevice,
                  stream);
  batch.copy = 1;
}

}  // namespace

ResidentKernel::Launch separate_kernels(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  int gpu = 0;
  check_cuda(cudaGetDevice(&gpu), "finding the GPU");
  const bool copies = settings.loop == Loop::kCopies;
  const Buffer staged =
      Buffer::of<PacketDescriptor>({.gpu = gpu}, Placement::kPinned, copies ? engine.batch_messages : 0);
  const StageKernels kernels = stage_kernels(engine.feed);
  return [=, blocks = shape_phase_loop(settings, multiprocessors).blocks, tail = RingPosition{}, batches = 0U,
          cut_tried = 0U](cudaStream_t stream, const u32* /*park*/) mutable {
    Batch batch{};
    const bool has_room = batches - handoff::acquire(engine.cursors->results_taken) < kResultSlots;
    // Only the GPU knows whether a cut is due, so one that is waiting gets every other launch.
    const bool has_cut =
        static_cast<u32>(handoff::acquire(engine.cursors->cut_call)) != handoff::acquire(engine.cursors->cuts_done);
    cut_tried = has_cut && cut_tried == 0 ? 1 : 0;
    if (cut_tried == 0 && has_room &&
        plan_batch(engine, tail, handoff::acquire(engine.cursors->head), engine.batch_messages, batch)) {
      batch.result_slot = batches++ % kResultSlots;
      tail = end_of(batch);
      if (copies) copy_batch(engine, batch, staged.as<PacketDescriptor>(), stream);
    }
    const u32 grid = batch.packets == 0 ? blocks : lesser(batch.messages / kBlockWarps + 1, blocks);
    kernels.begin_turn<<<1, 1, 0, stream>>>(engine, batch);
    for (const StageKernel phase : kernels.phases) phase<<<grid, kBlockThreads, 0, stream>>>(engine);
    for (const StageKernel phase : kernels.publishing) phase<<<grid, kBlockThreads, 0, stream>>>(engine);
    kernels.hand_over<<<1, 1, 0, stream>>>(engine);
    return static_cast<int>(cudaGetLastError());
  };
}

}  // namespace depthwall::book
