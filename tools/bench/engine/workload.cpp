#include "tools/bench/engine/workload.hpp"

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/market/ladder.hpp"
#include "tools/bench/engine/rebuilt_ladder.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

u64 checksum(std::size_t locate, Side side, std::span<const Level> levels) {
  u64 sum = 0;
  for (const Level& level : levels) sum += level_checksum(static_cast<u16>(locate), side, level);
  return sum;
}

}  // namespace

Workload::Workload(const Backend& backend, const sim::Profile& profile, u64 messages, bool one_message_packets,
                   u32 depth)
    : messages_(messages), depth_(depth) {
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
        std::atomic_ref(books_checksum_) += checksum(locate, side, book.levels(side));
        std::atomic_ref(ladders_checksum_) += checksum(locate, side, book.levels(side, depth));
      }
    }
  });
}

void Workload::verify(Engine& engine, std::span<const LevelDelta> deltas) const {
  u64 books = 0;
  for (const FullBook& book : engine.books()) {
    for (const Side side : {kBid, kAsk}) books += checksum(book.symbol, side, book.sides[side]);
  }
  const unsigned shares = usable_cores();
  std::atomic<u64> ladders{0};
  std::atomic<bool> overflowed{false};
  for_each_in_parallel(shares, shares, [&](std::size_t share) {
    std::vector<std::vector<Level>> sides(2 * kSymbolsMax);
    for (const LevelDelta& delta : deltas) {
      if (delta.symbol % shares != share) continue;
      if (!apply_delta(sides[2 * delta.symbol + delta.side], depth_, delta)) overflowed = true;
    }
    u64 sum = 0;
    for (std::size_t side = 0; side < sides.size(); ++side)
      sum += checksum(side / 2, static_cast<Side>(side % 2), sides[side]);
    ladders += sum;
  });
  if (overflowed || books != books_checksum_ || ladders != ladders_checksum_)
    throw Failure("the engine's books differ from the reference's");
}

}  // namespace depthwall::bench
