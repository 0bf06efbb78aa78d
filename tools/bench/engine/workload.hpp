// Simulated packets in pinned memory, made once and replayed to many engines, with the books that they must produce.
#pragma once

#include <unordered_map>

#include "common/market/venue_image.hpp"
#include "kernels/book/engine.hpp"
#include "tools/sim/profile.hpp"

namespace depthwall::bench {

class Workload {
 public:
  // Full packets that fill the books, and then `messages` more, or what another feed has for that many of ITCH's.
  Workload(const Backend& backend, const sim::Profile& profile, u64 messages, bool one_message_packets, u32 depth,
           Feed feed = Feed::kItch);

  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] Date date() const { return date_; }

  [[nodiscard]] std::span<const PacketDescriptor> opening() const { return std::span(packets_).first(opening_); }
  [[nodiscard]] std::span<const PacketDescriptor> timed() const { return std::span(packets_).subspan(opening_); }
  [[nodiscard]] u64 timed_messages() const { return messages_; }
  [[nodiscard]] u64 ladders_checksum() const { return ladders_checksum_; }

  // Throws unless the engine's books, and a subscriber's ladders, are the reference's.
  void verify(Engine& engine, const VenueImage& image) const;

 private:
  void sum_reference(u32 symbols, u32 depth);

  Feed feed_;
  Date date_;
  u64 messages_;
  std::optional<Buffer> bytes_;
  std::vector<PacketDescriptor> packets_;
  std::size_t opening_ = 0;
  std::unordered_map<std::string, u32> locates_;  // Feeds number their symbols differently.
  u64 books_checksum_ = 0;
  u64 ladders_checksum_ = 0;
};

}  // namespace depthwall::bench
