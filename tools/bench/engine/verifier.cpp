#include "tools/bench/engine/verifier.hpp"

#include <utility>

#include "common/base/parallel.hpp"
#include "feeds/framing.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::bench {

Verifier::Verifier(u32 symbols, u32 depth, bool lists_symbols)
    : depth_(depth), lists_symbols_(lists_symbols), symbols_(symbols + 1) {
  for (u32 symbol = 0; symbol < symbols; ++symbol) locates_[sim::symbol_name(symbol)] = symbol + 1;
}

bool Verifier::check(Symbol& symbol) const {
  for (std::size_t i = 0; i < symbol.messages.size(); ++i) {
    if (i + 4 < symbol.messages.size()) __builtin_prefetch(symbol.messages[i + 4]);
    symbol.reference.apply(Feed::kItch, {symbol.messages[i], load_big<2>(symbol.messages[i] - 2)});
  }
  symbol.messages.clear();
  for (const ReferenceBook::Print& print : std::exchange(symbol.reference.tape, {})) symbol.volume += print.shares;
  bool same =
      symbol.volume == symbol.logged_volume && symbol.volume == (symbol.image == nullptr ? 0 : symbol.image->volume());
  const FullBook* book = std::exchange(symbol.book, nullptr);
  if (symbol.reference.books().empty()) return book == nullptr && same;
  if (book == nullptr && lists_symbols_) return false;
  const FullBook unlisted{};
  if (book == nullptr) book = &unlisted;
  for (const Side side : {kBid, kAsk}) {
    std::vector<Level> expected = symbol.reference.books().begin()->second.levels(side);
    same &= book->sides[side] == expected;
    expected.resize(std::min<std::size_t>(expected.size(), depth_));
    if (symbol.image == nullptr) continue;
    const Quote& quote = symbol.image->quote();
    const Level best = expected.empty() ? Level{} : expected[0];
    same &=
        symbol.image->ladder(side) == expected && quote.prices[side] == best.price && quote.shares[side] == best.shares;
  }
  return same;
}

bool Verifier::agrees(std::span<const PacketDescriptor> packets, const VenueImage& image,
                      std::span<const u64> logged_volumes, const std::vector<FullBook>& books) {
  for (const PacketDescriptor& packet : packets) {
    BlockWalk walk(packet.framing, packet.address, packet.length);
    u32 length = 0;
    while (const u8* message = walk.next(length)) symbols_.at(load_big<2>(message + 1)).messages.push_back(message);
  }
  for (const FullBook& book : books) {
    Symbol& symbol = symbols_[locates_.at(book.name)];  // Feeds number their symbols differently.
    symbol.book = &book;
    symbol.image = image.find(book.symbol);
    symbol.logged_volume = logged_volumes[book.symbol];
    if (symbol.image == nullptr) return false;
  }

  std::atomic<bool> same{true};
  for_each_in_parallel(symbols_.size(), usable_cores(), [&](std::size_t locate) {
    if (!check(symbols_[locate])) same.store(false, std::memory_order_relaxed);
  });
  return same.load(std::memory_order_relaxed);
}

}  // namespace depthwall::bench
