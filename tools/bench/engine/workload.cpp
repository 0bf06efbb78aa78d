#include "tools/bench/engine/workload.hpp"

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "tools/bench/level_checksum.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::bench {

Workload::Workload(const Backend& backend, const sim::Profile& profile, u64 messages, bool one_message_packets,
                   u32 depth, Feed feed)
    : feed_(feed), messages_(messages) {
  const sim::ExchangeConfig market{.profile = profile, .threads = usable_cores()};
  sim::SimFeed itch(Feed::kItch, market, UINT64_MAX);
  date_ = itch.day().date();
  // Another feed has its own listings, times and resets too.
  const std::size_t spare =
      feed == Feed::kItch ? 4096 : (itch.opening_events() + messages) * 16 + 256 * profile.symbols + 65536;
  const std::size_t room = itch.opening_events() * 48 + messages * (one_message_packets ? 80 : 56) + spare;
  u8* const start = bytes_.emplace(backend, Placement::kPinned, room).as<u8>();
  u8* out = start;
  const auto write = [&](sim::SimFeed& from, const sim::PacketLimits& limits) {
    const Framing framing = network_framing(from.feed());
    const sim::Packet packet = from.write_packet(framing, out, limits);
    packets_.emplace_back(out, packet.sequence, packet.bytes, 0, packet.count, 0, framing, packet.channel);
    out += align_up(packet.bytes);
  };
  const u64 timed_per_packet = one_message_packets ? 1 : UINT64_MAX;
  while (itch.sent() < itch.opening_events()) write(itch, {.messages = itch.opening_events() - itch.sent()});
  opening_ = packets_.size();
  const Nanos opened_at = itch.time();
  for (const u64 end = itch.sent() + messages; itch.sent() < end;)
    write(itch, {.messages = std::min(timed_per_packet, end - itch.sent())});
  sum_reference(profile.symbols, depth);
  if (feed == Feed::kItch) return;

  // The same order flow, in place of ITCH's packets.
  sim::SimFeed other(feed, market, UINT64_MAX);
  packets_.clear();
  out = start;
  while (other.next_time() <= opened_at) write(other, {.until = opened_at});
  opening_ = packets_.size();
  messages_ = other.sent();
  while (other.next_time() <= itch.time()) write(other, {itch.time(), timed_per_packet});
  messages_ = other.sent() - messages_;
}

void Workload::sum_reference(u32 symbols, u32 depth) {
  std::vector<std::vector<const u8*>> by_locate(symbols + 1);
  for (const PacketDescriptor& packet : packets_) {
    BlockWalk walk(packet.framing, packet.address, packet.length);
    u32 length = 0;
    while (const u8* message = walk.next(length)) by_locate.at(load_big<2>(message + 1)).push_back(message);
  }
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
  for (u32 symbol = 0; symbol < symbols; ++symbol) locates_[sim::symbol_name(symbol)] = symbol + 1;
}

void Workload::verify(Engine& engine, const VenueImage& image) const {
  u64 books = 0;
  u64 ladders = 0;
  for (const Side side : {kBid, kAsk}) {
    for (const auto& [name, symbol] : image.by_name())
      ladders += checksum_of(locates_.at(name), side, symbol->ladder(side));
  }
  for (const FullBook& book : engine.books()) {
    for (const Side side : {kBid, kAsk}) books += checksum_of(locates_.at(book.name), side, book.sides[side]);
  }
  if (books != books_checksum_ || ladders != ladders_checksum_)
    throw Failure("the engine's books differ from the reference's");
}

}  // namespace depthwall::bench
