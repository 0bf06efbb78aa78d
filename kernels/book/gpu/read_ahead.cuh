// Under a backlog, a few blocks pull the next batch across the bus while the rest work on this one.
#pragma once

#include "kernels/book/gpu/executor.cuh"

namespace depthwall::book {

// A whole warp. Starting on a 128-byte line keeps each request within one; the first lanes' indices wrap, and sit out.
__device__ inline void copy_blocks(uint4* into, const uint4* from, u32 count) {
  constexpr u32 kLanes = Warp::kLanes;
  constexpr u32 kInFlight = 8;  // With fewer, the bus idles.
  const u32 lead = reinterpret_cast<u64>(from) / 16 % 8;
  for (u32 done = 0; done < count + lead; done += kInFlight * kLanes) {
    const u32 base = done + Warp::lane() - lead;
    std::array<uint4, kInFlight> loaded{};  // Left unset, they spill, and the loads no longer overlap.
#pragma unroll
    for (u32 i = 0; i < kInFlight; ++i) {
      if (base + i * kLanes < count) loaded[i] = __ldcs(from + (base + i * kLanes));
    }
#pragma unroll
    for (u32 i = 0; i < kInFlight; ++i) {
      if (base + i * kLanes < count) into[base + i * kLanes] = loaded[i];
    }
  }
}

// Copies packets that lie end to end, 32 at a time. Any others, and any that do not fit, stay where they are.
__device__ inline void read_ahead(const EngineView& engine, const Batch& batch, u32 block, u32 blocks) {
  constexpr u32 kLanes = Warp::kLanes;
  const u32 lane = Warp::lane();
  const u32 warp = block * kBlockWarps + threadIdx.x / kLanes;
  for (u32 first = warp * kLanes; first < batch.packets; first += blocks * kBlockWarps * kLanes) {
    const u32 packets = lesser(batch.packets - first, kLanes);
    PacketDescriptor own = engine.packets[(batch.first_packet + first + lesser(lane, packets - 1)) & engine.ring_mask];
    const auto address = reinterpret_cast<u64>(own.address);
    const u64 begin = address / 16;
    const u64 end = (address + own.length + 15) / 16;
    const u64 end_before = Warp::from_lane(end, lane == 0 ? 0 : lane - 1);
    const bool follows =
        lane == 0 || lane >= packets || ((begin == end_before || begin + 1 == end_before) && end >= end_before);
    const u64 span_begin = Warp::from_lane(begin, 0);
    const auto span = static_cast<u32>(Warp::from_lane(end, packets - 1) - span_begin);

    if (Warp::votes(!follows) == 0) {
      const u64 offset =
          Warp::from_lane(lane == 0 ? phase::add(engine.progress->copied_bytes, u64{16} * span) : u64{0}, 0);
      if (offset + u64{16} * span <= engine.copy_bytes) {
        u8* room = engine.copied_packets + (batch.copy - 1) * engine.copy_bytes + offset;
        const auto* from = reinterpret_cast<const uint4*>(Warp::from_lane(own.address - address % 16, 0));
        copy_blocks(reinterpret_cast<uint4*>(room), from, span);
        own.address = room + (address - 16 * span_begin);
      }
    }
    if (lane < packets) engine.copied_descriptors[(batch.copy - 1) * engine.batch_messages + first + lane] = own;
  }
}

}  // namespace depthwall::book
