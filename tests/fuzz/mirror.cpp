#include "tests/fuzz/mirror.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tests/fuzz/fuzz_target.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

constexpr u16 kDepth = 3;

// Without its number, which may depend on the order in which threads met it.
std::multiset<std::string> described(const std::vector<FullBook>& books) {
  std::multiset<std::string> lines;
  for (const FullBook& book : books) {
    std::string line = fmt::format("'{}' halted {} incomplete {} mid-event {}", printable(book.name), book.halted,
                                   book.incomplete, book.mid_event);
    for (const std::vector<Level>& side : book.sides) {
      line += " |";
      for (const Level& level : side) line += fmt::format(" {}x{}/{}", level.price, level.shares, level.orders);
    }
    lines.insert(line);
  }
  return lines;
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
      require(std::ranges::equal(best, SymbolImage(image, book.symbol).ladder(side)),
              "a published ladder is its book's best levels");
    }
  }
}

Mirror::Mirror(const std::string& executor, Feed feed)
    : frames_(executor == "gpu" ? choose_backend(executor, "") : Backend{}, kDepth, std::size_t{1} << 20),
      engine_(make_engine(executor, fuzzed_engine(feed))),
      streams_(executor == "streamed" || executor == "gpu") {}

void Mirror::start_over() {
  if (std::exchange(is_blank_, true)) return;
  drain();
  engine_.start_new_session();
  frames_.start_over();
}

void Mirror::take(PacketDescriptor packet) {
  is_blank_ = false;
  RxRing& ring = engine_.ring();
  const bool is_alone = packet.framing == Framing::kReset;  // The host keeps its channel's packets from its batch.
  if (is_alone || ring.free_slots() == 0 || ring.reserve(packet.length) == nullptr) drain();
  u8* room = ring.reserve(packet.length);
  std::copy_n(packet.address, packet.length, room);
  ring.keep(packet.length);
  packet.address = room;
  ring.push(packet, 0);
  if (is_alone || (streams_ && ring.head().packets % 7 == 0)) drain();
}

void Mirror::drain() {
  while (!engine_.ring().is_drained() || !frames_.is_current(engine_)) {
    frames_.step(engine_);
    const std::optional<BatchResult> batch = engine_.poll();
    if (!batch) continue;
    engine_.release();
  }
}

void Mirror::require_same(const std::vector<FullBook>& books) {
  drain();
  const std::vector<FullBook> own = is_blank_ ? std::vector<FullBook>() : engine_.books();
  std::vector<std::string> odd;
  std::ranges::set_symmetric_difference(described(own), described(books), std::back_inserter(odd));
  require(odd.empty(), fmt::format("both executors build these books: {}", fmt::join(odd, "; ")));
  require_published(own, frames_.settle());
}

}  // namespace depthwall::test
