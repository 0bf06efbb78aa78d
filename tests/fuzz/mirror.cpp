#include "tests/fuzz/mirror.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tests/fuzz/fuzz_target.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

constexpr u16 kDepth = 3;

// A symbol's number may depend on the order in which threads met it.
auto contents_of(const std::vector<FullBook>& books) {
  using Levels = std::vector<std::tuple<Price, u64, u32>>;
  std::multiset<std::tuple<std::string, bool, bool, bool, std::array<Levels, 2>>> contents;
  for (const FullBook& book : books) {
    std::array<Levels, 2> sides;
    for (const Side side : {kBid, kAsk}) {
      for (const Level& level : book.sides[side]) sides[side].emplace_back(level.price, level.shares, level.orders);
    }
    contents.emplace(book.name, book.halted, book.incomplete, book.mid_event, sides);
  }
  return contents;
}

}  // namespace

EngineConfig fuzzed_engine(Feed feed) {
  return {.feed = feed,
          .depth = kDepth,
          .orders_max = 4096,
          .levels_max = 16384,
          .ring_slots = 1U << 14,
          .ring_bytes = std::size_t{4} << 20};
}

void require_published(const std::vector<FullBook>& books, const VenueImage& image) {
  for (const FullBook& book : books) {
    if (book.mid_event) continue;
    for (const Side side : {kBid, kAsk}) {
      const auto best = std::span(book.sides[side]).first(std::min<std::size_t>(kDepth, book.sides[side].size()));
      require(std::ranges::equal(best, image.ladders().settled().pair(book.symbol).ladder(side)),
              "a published ladder is its book's best levels");
    }
  }
}

Mirror::Mirror(const std::string& executor, Feed feed)
    : engine_(make_engine(executor, fuzzed_engine(feed))), image_({.depth = kDepth}) {}

void Mirror::start_over() {
  if (std::exchange(is_blank_, true)) return;
  drain();
  engine_.start_new_session();
  image_.clear();
}

void Mirror::take(PacketDescriptor packet) {
  is_blank_ = false;
  RxRing& ring = engine_.ring();
  if (ring.free_slots() == 0 || ring.reserve(packet.length) == nullptr) drain();
  u8* room = ring.reserve(packet.length);
  std::copy_n(packet.address, packet.length, room);
  ring.keep(packet.length);
  packet.address = room;
  ring.push(packet, 0);
}

void Mirror::drain() {
  while (!engine_.ring().is_drained()) {
    const std::optional<BatchResult> batch = engine_.poll();
    if (!batch) continue;
    require(image_.apply({batch->symbols, batch->deltas}), "no ladder overflows");
    engine_.release();
  }
}

void Mirror::require_same(const std::vector<FullBook>& books) {
  drain();
  const std::vector<FullBook> own = is_blank_ ? std::vector<FullBook>() : engine_.books();
  require(contents_of(own) == contents_of(books), "both executors build the same books");
  require_published(own, image_);
}

}  // namespace depthwall::test
