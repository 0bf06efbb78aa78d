#include "tools/sim/exchange.hpp"

#include <utility>

#include "common/base/parallel.hpp"

namespace depthwall::sim {
namespace {

constexpr u64 kLotteryTickets = 1 << 18;

}  // namespace

Exchange::Exchange(const ExchangeConfig& config, u64 events)
    : config_(config), random_(config.seed, ~config.venue), turns_(config.profile.symbols), events_in_all_(events) {
  const Profile& profile = config.profile;
  const u32 busy = profile.symbols - profile.thin_symbols;
  const auto activity_at = [&](u32 rank) {
    return rank < busy ? activity_of(rank, busy) : activity_of(busy - 1, busy) * busy / (u64{3} * rank);
  };
  u64 total = 0;
  u64 busy_total = 0;
  for (u32 rank = 0; rank < profile.symbols; ++rank) {
    total += activity_at(rank);
    if (rank < busy) busy_total = total;
  }

  std::vector<Scheduled> fills;
  opening_.push_back({0, EventKind::kStartOfDay});
  for (u32 rank = 0; rank < profile.symbols; ++rank) {
    const auto symbol = static_cast<u16>(rank);
    const u64 activity = activity_at(rank);
    // Even the quietest symbol has a book; the rest of the orders follow the traffic.
    const auto orders = rank >= busy ? 10
                                     : static_cast<u32>(profile.resting_orders * u64{2} / 5 / busy +
                                                        profile.resting_orders * u64{3} / 5 * activity / busy_total);
    flows_.emplace_back(OrderFlow::Settings{config.seed, config.venue, symbol, orders, profile.mix,
                                            profile.has_hot_symbol && rank == 0});
    opening_.insert(opening_.end(), {{symbol, EventKind::kListing}, {symbol, EventKind::kTrading}});
    fills.insert(fills.end(), orders, {symbol, EventKind::kAdd});
    lottery_.insert(lottery_.end(), (kLotteryTickets * activity + total / 2) / total, symbol);
  }
  if (profile.has_hot_symbol) lottery_.insert(lottery_.end(), lottery_.size(), 0);
  for (std::size_t left = fills.size(); left > 1; --left) std::swap(fills[left - 1], fills[random_.below(left)]);
  opening_.insert(opening_.end(), fills.begin(), fills.end());
}

Nanos Exchange::advance_clock() {
  if (const std::vector<Nanos>& stretches = config_.stretches; !stretches.empty()) {
    clock_ = std::max(clock_, stretches[std::min(events_, events_in_all_ - 1) * stretches.size() / events_in_all_]);
  } else if (config_.day.is_overnight() && events_ >= std::min<u64>(opening_.size(), events_in_all_ - 1)) {
    const u64 events_left = events_ < events_in_all_ ? events_in_all_ - events_ : 1;
    return clock_ += static_cast<Nanos>((config_.day.overnight_end() - clock_) / events_left);
  }
  const u64 rate =
      config_.profile.messages_per_second * surge(config_.load, config_.seed, clock_ - config_.day.start());
  clock_fraction_ += (u64{kSecond} << 10) / rate;
  clock_ += static_cast<Nanos>(clock_fraction_ >> 10);
  clock_fraction_ &= 1023;
  return clock_;
}

Exchange::Scheduled Exchange::schedule_next() {
  if (events_ < opening_.size()) return opening_[events_];
  const u16 symbol = lottery_[random_.below(lottery_.size())];
  if (config_.halt_every == 0) return {symbol, EventKind::kImbalance};
  const u64 turn = (events_ - opening_.size()) % config_.halt_every;
  if (turn == 0) return {halted_.emplace(symbol), EventKind::kHalt};
  if (const std::optional<u16> halted = halted_; halted && turn == config_.halt_every / 2) {
    halted_.reset();
    return {*halted, EventKind::kTrading};
  }
  return {symbol == halted_ ? static_cast<u16>((symbol + 1) % flows_.size()) : symbol, EventKind::kImbalance};
}

// Which symbol acts when is drawn first. Each symbol then plays all its events at once, so that its book stays in
// cache and threads need not meet.
void Exchange::generate(std::span<Event> events) {
  std::vector<u16> acting;
  for (u32 i = 0; i < events.size(); ++i, ++events_) {
    const Scheduled next = schedule_next();
    events[i] = {.time = advance_clock(),
                 .given = {.id = ++numbered_[next.symbol % 4]},
                 .symbol = next.symbol,
                 .kind = next.kind};
    if (next.kind < EventKind::kAdd) continue;
    if (turns_[next.symbol].empty()) acting.push_back(next.symbol);
    turns_[next.symbol].push_back(i);
  }
  for_each_in_parallel(acting.size(), config_.threads, [&](std::size_t item) {
    std::vector<u32>& turns = turns_[acting[item]];
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      if (turn + 4 < turns.size()) __builtin_prefetch(&events[turns[turn + 4]], 1);
      flows_[acting[item]].play(events[turns[turn]], std::exchange(events[turns[turn]].given.id, 0));
    }
    turns.clear();
  });
}

}  // namespace depthwall::sim
