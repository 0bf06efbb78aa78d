#include "tools/bench/engine/drain.hpp"

#include <cstring>
#include <utility>

#include "common/base/parallel.hpp"

namespace depthwall::bench {

void BatchTally::add(const BatchReport& report) {
  messages += report.messages;
  ++batches;
  for (u32 phase = 0; phase < kPhases; ++phase) phase_seconds[phase] += to_seconds(report.phase_ns[phase]);
}

void BatchTally::add(const BatchTally& other) {
  messages += other.messages;
  batches += other.batches;
  for (u32 phase = 0; phase < kPhases; ++phase) phase_seconds[phase] += other.phase_seconds[phase];
}

Drain::Pile::Pile(std::size_t bytes) : room({}, Placement::kPinned, bytes) { room.zero(); }

void Drain::Pile::append(std::span<const std::byte> bytes) {
  if (used + bytes.size() > room.size()) {
    Buffer larger({}, Placement::kPinned, 2 * (used + bytes.size()));
    room.read(larger.as<u8>(), used);
    room = std::move(larger);
  }
  u8* into = room.as<u8>() + std::exchange(used, used + bytes.size());

  // One core copies a large batch's results more slowly than the GPU makes them.
  constexpr std::size_t kPieceBytes = std::size_t{512} << 10;
  static const unsigned threads_max = std::clamp(usable_cores() / 2, 1U, 6U);
  const std::size_t pieces = (bytes.size() + kPieceBytes - 1) / kPieceBytes;
  for_each_in_parallel(pieces, threads_max, [&](std::size_t piece) {
    const std::size_t at = piece * kPieceBytes;
    std::memcpy(into + at, &bytes[at], lesser(kPieceBytes, bytes.size() - at));
  });
}

}  // namespace depthwall::bench
