// Turns the engine's trades into the tape: in feed order, with each break matched to the trade that it cancels.
#pragma once

#include <span>
#include <vector>

#include "common/core/buffer.hpp"
#include "common/core/records.hpp"

namespace depthwall {

class TradeLedger {
 public:
  // A trade is remembered until one whose id is equal modulo this prime follows it.
  static constexpr u64 kRemembered = 1'048'573;

  explicit TradeLedger(Feed feed = Feed::kItch) : feed_(feed) {}

  // Channel by channel, without those that have a bit in `channels_left_out`. Valid until the next call.
  std::span<const Trade> record(std::span<const Trade> trades, u64 channels_left_out = 0);

  // A break came for a forgotten trade, so some volume is overstated.
  [[nodiscard]] bool missed_a_break() const { return missed_a_break_; }

 private:
  Feed feed_;
  Buffer recent_ = Buffer::of<Trade>({}, Placement::kPinned, kRemembered);
  std::vector<Trade> tape_;
  bool missed_a_break_ = false;
};

}  // namespace depthwall
