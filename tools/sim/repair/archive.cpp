#include "tools/sim/repair/archive.hpp"

#include <algorithm>

namespace depthwall::sim {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

}  // namespace

void Archive::add(ByteView packet) {
  if (chunks_.empty() || chunks_.back().blocks.size() + packet.size() > kChunkBytes) {
    if (chunks_.size() == kBytesMax / kChunkBytes / feed_.channels()) chunks_.pop_front();
    chunks_.push_back({next_sequence_, stream_offset_});
    chunks_.back().blocks.reserve(kChunkBytes);
  }
  Chunk& chunk = chunks_.back();
  BlockWalk walk(network_framing(feed_.feed()), packet.data(), packet.size());
  const u32 lead = names_sessions(feed_.feed()) ? 2 : 0;
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    chunk.blocks.insert(chunk.blocks.end(), message - lead, message + length);
    chunk.starts.push_back(chunk.blocks.size());
    stream_offset_ += lead + length;
    ++next_sequence_;
  }
}

Packet Archive::write_packet(u64 first, u64 end, std::size_t bytes_max, Bytes& out) const {
  const auto after = std::ranges::upper_bound(chunks_, first, {}, &Chunk::first_sequence);
  if (after == chunks_.begin() || first >= std::min(end, next_sequence_)) return {first, 0, 0};
  const Chunk& chunk = *std::prev(after);
  const Framing framing = network_framing(feed_.feed());
  const std::span<const u32> starts = std::span(chunk.starts).subspan(first - chunk.first_sequence);
  const auto fitting = std::ranges::upper_bound(starts, starts[0] + bytes_max - header_bytes(framing)) - starts.begin();
  const auto count = static_cast<u16>(std::min<u64>(fitting - 1, end - first));

  out.resize(header_bytes(framing));
  out.insert(out.end(), chunk.blocks.begin() + starts[0], chunk.blocks.begin() + starts[count]);
  const Packet packet{first, static_cast<u32>(out.size()), count, channel_};
  feed_.write_header(framing, out.data(), packet, chunk.stream_offset + starts[0]);
  return packet;
}

}  // namespace depthwall::sim
