// The reference's ladders and volume after every message of a day, to check books at whatever sequence they claim.
#pragma once

#include <algorithm>
#include <utility>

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
    std::pair<Nanos, Price> last_trade;
  };

  // Of one channel. `instants` has one for each message, or none.
  ReferenceHistory(Feed feed, const Messages& messages, u32 depth, std::vector<Nanos> instants = {})
      : instants_(std::move(instants)) {
    ReferenceBook reference;
    u64 sequence = 0;
    for (const Bytes& message : messages) {
      const ReferenceBook::Book* book = reference.apply(feed, message);
      ++sequence;
      if (book == nullptr && feed == Feed::kPillar && reference.books().size() > pasts_.size())
        book = &reference.books().rbegin()->second;  // Newly mapped.
      if (book == nullptr) continue;
      std::vector<Moment>& past = pasts_[book->name];
      Moment moment{sequence,
                    book->not_trading || book->halted_operationally,
                    book->mid_event,
                    past.empty() ? 0 : past.back().volume,
                    {book->levels(kBid, depth), book->levels(kAsk, depth)}};
      if (!past.empty()) moment.last_trade = past.back().last_trade;
      for (const ReferenceBook::Print& print : std::exchange(reference.tape, {})) {
        moment.volume += print.shares;
        moment.last_trade = {instant_at(sequence), print.price};
      }
      past.push_back(std::move(moment));
    }
  }

  [[nodiscard]] u64 messages() const { return instants_.size(); }

  // Zero before the first.
  [[nodiscard]] Nanos instant_at(u64 sequence) const {
    return sequence == 0 || instants_.empty() ? 0 : instants_.at(sequence - 1);
  }

  [[nodiscard]] const std::map<std::string, std::vector<Moment>>& symbols() const { return pasts_; }

  // Null before the symbol is listed.
  [[nodiscard]] const Moment* at(const std::string& symbol, u64 sequence) const {
    const auto past = pasts_.find(symbol);
    if (past == pasts_.end()) return nullptr;
    const auto next = std::ranges::upper_bound(past->second, sequence, {}, &Moment::sequence);
    return next == past->second.begin() ? nullptr : &*std::prev(next);
  }

 private:
  std::vector<Nanos> instants_;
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
