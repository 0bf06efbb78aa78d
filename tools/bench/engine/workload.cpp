#include "tools/bench/engine/workload.hpp"

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "tools/bench/level_checksum.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {

Workload::Workload(const Backend& backend, const sim::Profile& profile, u64 messages, bool one_message_packets,
                   u32 depth)
    : messages_(messages) {
  sim::SimFeed feed(Feed::kItch, {.profile = profile, .threads = usable_cores()}, UINT64_MAX);
  const std::size_t room = feed.opening_events() * 48 + messages * (one_message_packets ? 80 : 56) + 4096;
  u8* out = bytes_.emplace(backend, Placement::kPinned, room).as<u8>();
  std::vector<std::vector<const u8*>> by_locate(profile.symbols + 1);
  const auto write_until = [&](u64 end, u64 per_packet) {
    while (feed.sent() < end) {
      const sim::Packet packet =
          feed.write_packet(Framing::kMoldUdp64, out, {.messages = std::min(per_packet, end - feed.sent())});
      packets_.emplace_back(out, packet.sequence, packet.bytes, 0, packet.count, 0, Framing::kMoldUdp64);
      BlockWalk walk(Framing::kMoldUdp64, out, packet.bytes);
      u32 length = 0;
      while (const u8* message = walk.next(length)) by_locate.at(load_big<2>(message + 1)).push_back(message);
      out += align_up(packet.bytes);
    }
  };
  write_until(feed.opening_events(), UINT64_MAX);
  opening_ = packets_.size();
  write_until(feed.sent() + messages, one_message_packets ? 1 : UINT64_MAX);

  for_each_in_parallel(by_locate.size(), usable_cores(), [&](std::size_t locate) {
    ReferenceBook reference;
    for (const u8* message : by_locate[locate]) reference.apply(Feed::kItch, {message, load_big<2>(message - 2)});
    for (const auto& [key, book] : reference.books()) {
      for (const Side side : {kBid, kAsk}) {
        std::atomic_ref(books_checksum_) += checksum_of(locate, side, book.levels(side));
        std::atomic_ref(ladders_checksum_) += checksum_of(locate, side, book.levels(side, depth));
      }
    }
  });
}

void Workload::verify(Engine& engine, const VenueImage& image) const {
  u64 books = 0;
  for (const FullBook& book : engine.books()) {
    for (const Side side : {kBid, kAsk}) books += checksum_of(book.symbol, side, book.sides[side]);
  }
  if (books != books_checksum_ || checksum_of(image) != ladders_checksum_)
    throw Failure("the engine's books differ from the reference's");
}

}  // namespace depthwall::bench
