// The reference's ladders and volume after every message of a day, to check books at whatever sequence they claim.
#pragma once

#include <utility>

#include "common/link/venue_image.hpp"
#include "tests/support/simulated_day.hpp"

namespace depthwall::test {

using Ladders = std::array<std::vector<Level>, 2>;

class ReferenceHistory {
 public:
  struct Moment {
    u64 sequence = 0;
    bool halted = false;
    bool mid_event = false;  // IEX is part of the way through a change, so the published ladder is an earlier one.
    u64 volume = 0;
    Ladders sides;
  };

  ReferenceHistory(Feed feed, const Messages& messages, u32 depth) {
    ReferenceBook reference;
    u64 sequence = 0;
    for (const Bytes& message : messages) {
      reference.apply(feed, message);
      ++sequence;
      const u64 key = feed == Feed::kItch   ? load_big<2>(&message[1])
                      : message.size() < 18 ? 0
                                            : load_big<8>(&message[10]);
      const auto found = reference.books().find(key);
      if (found == reference.books().end()) continue;
      const ReferenceBook::Book& book = found->second;
      std::vector<Moment>& past = pasts_[book.name];
      u64 volume = past.empty() ? 0 : past.back().volume;
      for (const ReferenceBook::Print& print : std::exchange(reference.tape, {})) volume += print.shares;
      past.push_back({sequence,
                      book.not_trading || book.halted_operationally,
                      book.mid_event,
                      volume,
                      {book.levels(kBid, depth), book.levels(kAsk, depth)}});
    }
  }

  [[nodiscard]] const std::map<std::string, std::vector<Moment>>& symbols() const { return pasts_; }

  // Null before the symbol is listed.
  [[nodiscard]] const Moment* at(const std::string& symbol, u64 sequence) const {
    const auto past = pasts_.find(symbol);
    if (past == pasts_.end()) return nullptr;
    const auto next = std::ranges::upper_bound(past->second, sequence, {}, &Moment::sequence);
    return next == past->second.begin() ? nullptr : &*std::prev(next);
  }

  // Empty when there is none.
  [[nodiscard]] std::string difference_from(const VenueImage& image) const {
    for (const auto& [name, past] : pasts_) {
      const Moment* expected = at(name, image.info.sequence);
      const auto found = image.by_name().find(name);
      if ((expected == nullptr) != (found == image.by_name().end())) return "the listing of " + name;
      if (expected == nullptr) continue;
      const SymbolImage& symbol = *found->second;
      if (symbol.halted != expected->halted || symbol.incomplete) return "the state of " + name;
      if (image.info.volume_partial != 0 ? symbol.volume > expected->volume : symbol.volume != expected->volume) {
        return "the volume of " + name;
      }
      for (const Side side : {kBid, kAsk}) {
        if (!expected->mid_event && !std::ranges::equal(symbol.ladder(side), expected->sides[side]))
          return "the book of " + name;
      }
    }
    return {};
  }

 private:
  std::map<std::string, std::vector<Moment>> pasts_;
};

// Prices and shares, best first.
using Depth = std::vector<std::pair<Price, u64>>;

inline Depth sum_of(const std::vector<const ReferenceHistory::Moment*>& parts, Side side, std::size_t depth) {
  std::map<Price, u64> shares;
  for (const ReferenceHistory::Moment* part : parts) {
    for (const Level& level : part->sides[side]) shares[level.price] += level.shares;
  }
  Depth sum(shares.begin(), shares.end());
  if (side == kBid) std::ranges::reverse(sum);
  sum.resize(std::min(sum.size(), depth));
  return sum;
}

}  // namespace depthwall::test
