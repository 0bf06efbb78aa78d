// Looks at every symbol's summary, and reports what has changed since the last look that a trader should hear of.
#pragma once

#include "kernels/stage/market/survey.hpp"

namespace depthwall::stage {

// Zero turns a rule off.
struct AlertRules {
  bool halts = true;
  u32 move = 500;                    // Hundredths of a percent, and each further multiple.
  u64 crossed_dollars = 10'000'000;  // Traded today. Thin symbols' venues are often crossed.
  u64 traded_dollars = 1'000'000;
  u64 resting_dollars = 1'000'000;
  u64 imbalance_dollars = 5'000'000;
};

enum class AlertKind : u8 { kHalted, kResumed, kMove, kImbalance, kCrossed, kTraded, kArrived, kPulled };

struct Alert {
  Nanos time;
  Price price;
  i64 amount;  // Shares; a change, in hundredths of a percent; or by how much the bid is over the offer.
  u32 instrument;
  AlertKind kind;
  Side side;
  bool is_rough;  // It was some time before `time`.
};

inline constexpr u32 kAlertsToALook = 7;  // For each instrument.

// What the last look saw of an instrument.
struct Watched {
  Quote quote;
  u64 volume;
  double turnover;
  Nanos crossed_at;                  // When it became locked or crossed; kNever once that is reported; else zero.
  std::array<Nanos, 3> quiet_until;  // For crossings, bursts of trading and resting size, which may come in swarms.
  std::array<Price, 2> flagged;      // Where size was last reported to arrive. Its going is reported however soon.
  std::array<int, 2> steps;          // The furthest multiples of a move that it has reached, up and down.
  u16 sound;                         // Its venues that were not in doubt.
  u16 halted;                        // Those that had halted it when they were last sound.
  bool was_ever_sound;
  u8 imbalance;  // The side of one that was reported, plus one.
};

struct Watch {
  Sources sources;
  Axis axis;  // The venues that are current, and not in doubt as a whole.
  AlertRules rules;
  u64 movers_floor;
  u32 count;
  u32 known;        // The last look saw this many.
  bool follows_on;  // No mirror has had a snapshot since. Else only halts are reported.
  bool is_prompt;   // Both looks saw summaries of about their own time, and were near enough for a change to be one
                    // event.
  const Instrument* instruments;
  Watched* watched;
  Alert* alerts;  // In pinned memory.
};

// One instrument's. A look that only sets what later ones compare with reports nothing.
class Look {
 public:
  static constexpr Nanos kCrossedFor = kSecond;  // Venues' summaries come at different times, and cross for less.
  static constexpr Nanos kQuiet = kMinute;

  DW_HD Look(const Watch& watch, u32 number, u32& found) : watch_(watch), number_(number), found_(found) {}

  DW_HD void run() {
    const Instrument& instrument = watch_.instruments[number_];
    u32 sound = 0;
    u32 live = 0;
    for (u32 place = 0, venues = instrument.venues & watch_.axis.venues; venues >> place != 0; ++place) {
      sound |= (venues >> place & 1) != 0 && is_trusted(instrument.states[place]) ? 1U << place : 0;
      live |= (venues >> place & 1) != 0 && instrument.states[place] == State::kLive ? 1U << place : 0;
    }
    const bool is_known = number_ < watch_.known;
    seen_ = is_known ? watch_.watched[number_] : Watched{};
    const Summary summary = summarise(watch_.sources, instrument, sound, now());
    const Quote quote = merged_quote(watch_.sources, instrument, live);

    // A halt that began or ended unseen is still news, or the last alert of it would mislead.
    const u32 halted = (seen_.halted & ~sound) | (sound & ~live);
    reports_ = seen_.was_ever_sound && !summary.is_test;
    if (watch_.rules.halts && (halted != 0) != (seen_.halted != 0))
      report(halted != 0 ? AlertKind::kHalted : AlertKind::kResumed, summary.last, 0, kBid,
             (seen_.sound & sound) != sound);
    reports_ &= watch_.follows_on && seen_.sound != 0 && sound != 0;
    check_move(summary);
    check_imbalance(summary.imbalance);
    check_crossing(watch_.is_prompt ? quote : Quote{}, summary.turnover);
    if (watch_.is_prompt && seen_.sound == sound && summary.volume >= seen_.volume) {
      check_trading(summary);
      for (const Side side : {kBid, kAsk}) {
        if (halted == 0 && seen_.halted == 0) check_resting(quote, side, summary.volume - seen_.volume);
      }
    }
    seen_.quote = quote;
    seen_.volume = summary.volume;
    seen_.turnover = summary.turnover;
    seen_.sound = static_cast<u16>(sound);
    seen_.halted = static_cast<u16>(halted);
    seen_.was_ever_sound |= sound != 0;
    watch_.watched[number_] = seen_;
  }

 private:
  enum Swarm : u8 { kCrossings, kTrading, kResting };

  [[nodiscard]] DW_HD Nanos now() const { return watch_.axis.time; }

  DW_HD void report(AlertKind kind, Price price, i64 amount, Side side = kBid, bool is_late = false) {
    if (reports_)
      watch_.alerts[phase::add(found_, 1)] = {
          now(), price, amount, number_, kind, side, is_late || !watch_.follows_on || !watch_.is_prompt};
  }

  DW_HD bool takes_turn(Swarm swarm) {
    if (now() < seen_.quiet_until[swarm]) return false;
    seen_.quiet_until[swarm] = now() + kQuiet;
    return true;
  }

  DW_HD static i64 signed_shares(u64 shares) { return static_cast<i64>(lesser<u64>(shares, INT64_MAX)); }

  DW_HD void check_move(const Summary& summary) {
    if (watch_.rules.move == 0) return;
    const auto step = static_cast<int>(lesser(summary.move(watch_.movers_floor) / watch_.rules.move, 1e9));
    int& furthest = seen_.steps[summary.change() > 0 ? 0 : 1];
    if (step <= furthest) return;
    furthest = step;
    report(AlertKind::kMove, summary.last, summary.change());
  }

  // Once while it stays on its side, and at least half as large.
  DW_HD void check_imbalance(const Imbalance* notice) {
    const auto least = static_cast<double>(watch_.rules.imbalance_dollars);
    const double dollars = notice == nullptr ? 0 : imbalance_dollars(*notice);
    if (2 * dollars < least) seen_.imbalance = 0;
    if (notice == nullptr || least == 0 || dollars < least || seen_.imbalance == notice->side + 1) return;
    seen_.imbalance = notice->side + 1;
    report(AlertKind::kImbalance, notice->price, imbalance_shares(*notice), notice->side);
  }

  DW_HD void check_crossing(const Quote& quote, double turnover) {
    const u64 least = watch_.rules.crossed_dollars;
    if (least == 0 || turnover < static_cast<double>(least)) return;
    if (quote.shares[kBid] == 0 || quote.shares[kAsk] == 0 || quote.prices[kBid] < quote.prices[kAsk]) {
      seen_.crossed_at = 0;
    } else if (seen_.crossed_at == 0) {
      seen_.crossed_at = now();
    } else if (seen_.crossed_at <= now() - kCrossedFor && takes_turn(kCrossings)) {
      seen_.crossed_at = kNever;
      report(AlertKind::kCrossed, quote.prices[kBid], quote.prices[kBid] - quote.prices[kAsk]);
    }
  }

  // It must be large for the symbol too: a hundredth of its day so far.
  DW_HD void check_trading(const Summary& summary) {
    const double dollars = summary.turnover - seen_.turnover;
    const auto least = static_cast<double>(watch_.rules.traded_dollars);
    if (least != 0 && dollars >= least && 100 * dollars >= summary.turnover && takes_turn(kTrading))
      report(AlertKind::kTraded, summary.last, signed_shares(summary.volume - seen_.volume));
  }

  // Size that is at the best price only because a better one has gone did not arrive, and what traded was not pulled.
  // Either must be most of the level.
  DW_HD void check_resting(const Quote& quote, Side side, u64 traded) {
    const Price price = quote.prices[side];
    const Price before = seen_.quote.prices[side];
    const u64 shares = quote.shares[side];
    const u64 had = seen_.quote.shares[side];
    const bool is_same = shares != 0 && had != 0 && price == before;
    const bool has_improved = shares != 0 && (had == 0 || is_better(side, price, before));
    const u64 arrived = has_improved ? shares : (is_same ? shares - lesser(shares, had) : 0);
    const u64 gone = has_improved ? 0 : had - (is_same ? lesser(shares, had) : 0);
    const u64 pulled = gone - lesser(gone, traded);
    const auto is_large = [&](u64 part, u64 level, Price at) {
      const auto least = static_cast<double>(watch_.rules.resting_dollars);
      return least != 0 && part >= level - level / 4 &&
             static_cast<double>(part) * to_dollars(magnitude_of(at)) >= least;
    };
    if (is_large(arrived, shares, price) && takes_turn(kResting)) {
      seen_.flagged[side] = price;
      report(AlertKind::kArrived, price, signed_shares(arrived), side);
    } else if (is_large(pulled, had, before) && (seen_.flagged[side] == before || takes_turn(kResting))) {
      seen_.flagged[side] = 0;
      report(AlertKind::kPulled, before, signed_shares(pulled), side);
    }
  }

  const Watch& watch_;
  u32 number_;
  u32& found_;
  Watched seen_{};
  bool reports_ = false;
};

// `found` is zero between looks. Alerts are written in no order.
template <class Executor>
DW_HD void watch_market(Executor& executor, const Watch& watch, u32& found, u32& reply) {
  executor.each(watch.count, [&](u32 number) { Look(watch, number, found).run(); });
  executor.sync();
  once(executor, [&] {
    reply = found;
    found = 0;
  });
  executor.sync();
}

}  // namespace depthwall::stage
