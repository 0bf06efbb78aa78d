#include "tools/bench/engine/verifier.hpp"

#include <utility>

#include "common/base/parallel.hpp"
#include "feeds/framing.hpp"
#include "tools/bench/engine/rebuilt_ladder.hpp"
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
  for (const ReferenceBook::Print& print : std::exchange(symbol.reference.tape, {})) symbol.volume -= print.shares;
  bool same = symbol.volume == 0;

  for (const LevelDelta* delta : symbol.deltas) {
    same &= apply_delta(symbol.ladders.at(delta->side), depth_, *delta);
  }
  symbol.deltas.clear();

  const FullBook* book = std::exchange(symbol.book, nullptr);
  if (symbol.reference.books().empty()) return book == nullptr && same;
  if (book == nullptr && lists_symbols_) return false;
  const FullBook unlisted{};
  if (book == nullptr) book = &unlisted;
  for (const Side side : {kBid, kAsk}) {
    std::vector<Level> expected = symbol.reference.books().begin()->second.levels(side);
    same &= book->sides[side] == expected;
    expected.resize(std::min<std::size_t>(expected.size(), depth_));
    same &= symbol.ladders[side] == expected;
  }
  return same;
}

bool Verifier::agrees(std::span<const PacketDescriptor> packets, std::span<const LevelDelta> deltas,
                      std::span<const Trade> trades, const std::vector<FullBook>& books) {
  for (const PacketDescriptor& packet : packets) {
    BlockWalk walk(packet.framing, packet.address, packet.length);
    u32 length = 0;
    while (const u8* message = walk.next(length)) symbols_.at(load_big<2>(message + 1)).messages.push_back(message);
  }
  std::vector<u16> locate_of(kSymbolsMax);  // Feeds number their symbols differently.
  for (const FullBook& book : books) {
    locate_of[book.symbol] = locates_.at(book.name);
    symbols_[locate_of[book.symbol]].book = &book;
  }
  for (const LevelDelta& delta : deltas) symbols_[locate_of[delta.symbol]].deltas.push_back(&delta);
  for (const Trade& trade : trades) symbols_[locate_of[trade.symbol]].volume += trade.shares;

  std::atomic<bool> same{true};
  for_each_in_parallel(symbols_.size(), usable_cores(), [&](std::size_t locate) {
    if (!check(symbols_[locate])) same.store(false, std::memory_order_relaxed);
  });
  return same.load(std::memory_order_relaxed);
}

}  // namespace depthwall::bench
