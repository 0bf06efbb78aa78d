// Sweeps against cases worked out on paper, and against the plain serial backtest.

#include "tests/support/captured_messages.hpp"
#include "tests/support/files.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tick_rig.hpp"
#include "tools/reference/reference_backtest.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::sweep {

void PrintTo(const Result& result, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << result.trades << " trades of " << result.shares << " shares, pnl " << result.pnl << ", drawdown "
       << result.max_drawdown << ", in sample " << result.in_sample_pnl;
}

}  // namespace depthwall::sweep

namespace depthwall::test {
namespace {

using sweep::Plan;
using sweep::Result;

constexpr Millionths kCent = kMillionthsInDollar / 100;
constexpr Nanos kTen = 1'783'951'200 * kSecond;  // As Deep stamps its messages.
constexpr i64 kBasisPoint = 1000;
constexpr i64 kPercent = 1000;

// A book whose levels are set outright, in cents.
class Script {
 public:
  Script& at(Nanos after_ten) {
    stock_.unix_time = Deep().unix_time + after_ten;
    return *this;
  }
  Script& bid(u64 cents, u32 shares) { return add(stock_.level(kBid, shares, 100 * cents)); }
  Script& ask(u64 cents, u32 shares) { return add(stock_.level(kAsk, shares, 100 * cents)); }
  Script& status(char code) { return add(stock_.status(code)); }

  Messages messages;

 private:
  Script& add(Bytes message) {
    messages.push_back(std::move(message));
    return *this;
  }

  Deep stock_;
};

class SweepOn : public OnBackend {
 protected:
  // Also holds every result to the reference's.
  static std::vector<Result> sweep(Feed feed, const Messages& messages, Plan plan, std::size_t batch_max = 30'000) {
    Nanos end = 0;
    for (const Bytes& message : messages) end = std::max(end, ReferenceBook::time_of(feed, message));
    const std::unique_ptr<sweep::Sweeper> sweeper = sweep::make_sweeper(backend(), plan);
    TickRun{backend(), feed, {}, batch_max}.feed_to(messages, [&](const auto& batch) { sweeper->take(batch.rows); });
    const sweep::Outcome outcome = sweeper->finish(end);

    plan.split = outcome.split;
    std::map<std::string, Ticks> by_symbol;
    for (ReferenceTick& tick : reference_ticks(feed, messages)) by_symbol[tick.symbol].push_back(std::move(tick));
    for (std::size_t i = 0; i < plan.grid.size(); ++i) {
      ReferenceBacktest reference(plan, plan.grid[i], end);
      for (const auto& [symbol, ticks] : by_symbol) reference.trade(ticks);
      EXPECT_EQ(outcome.results.at(i), reference.result()) << plan.strategy << ", configuration " << i;
    }
    return outcome.results;
  }

  static Result play(const Script& script, Plan plan) {
    if (plan.start == 0) plan.start = kTen - kHour;
    if (!plan.split) plan.split = kTen + kHour;
    const Result result = sweep(Feed::kIexDeep, script.messages, plan).at(0);
    EXPECT_EQ(sweep(Feed::kIexDeep, script.messages, plan, 1).at(0), result);
    return result;
  }

  static void check_grids(Feed feed, const Messages& messages, std::optional<Nanos> split, std::size_t batch_max) {
    const Nanos midnight = new_york_instant(new_york_day(ReferenceBook::time_of(feed, messages.back())), 0);
    for (const auto& [strategy, thresholds] : {std::pair{"spread", std::array<i64, 3>{2500, 20'000, 300'000}},
                                               std::pair{"imbalance", std::array<i64, 3>{0, 15'500, 60'000}}}) {
      Plan plan{.strategy = strategy, .fee = 1700, .start = midnight, .split = split};
      for (const i64 threshold : thresholds) {
        plan.grid.insert(
            plan.grid.end(),
            {{threshold, 1, 100, 0}, {threshold, 4, 5000, 50 * kMicrosecond}, {threshold, 64, 1, 20 * kSecond}});
      }
      const std::vector<Result> results = sweep(feed, messages, plan, batch_max);
      EXPECT_GE(std::ranges::count_if(results, [](const Result& result) { return result.trades > 2; }), 3) << strategy;
    }
  }
};

TEST_P(SweepOn, ARoundTripPaysTheSpreadAndFees) {
  Script script;
  script.bid(10'000, 500).ask(10'001, 500);            // 1 bp: buys 100 at 100.01.
  script.at(kSecond).ask(10'050, 500).ask(10'001, 0);  // 50 bp: sells 100 at 100.00.
  const Result result = play(script, {.grid = {{5 * kBasisPoint, 1, 100, 0}}, .fee = 3000});
  EXPECT_EQ(result, (Result{2, 200, -160 * kCent, 160 * kCent, -160 * kCent}));
}

TEST_P(SweepOn, AnOrderMeetsTheBookOfItsArrivalAndNoLaterOne) {
  Script script;
  script.ask(10'003, 500).ask(10'002, 500).ask(10'001, 500).bid(10'000, 500);
  script.at(1000).ask(10'001, 0).at(2000).ask(10'002, 0).at(3000).bid(10'000, 400);
  const auto loss_with = [&](Nanos latency) {
    return -play(script, {.grid = {{5 * kBasisPoint, 1, 100, latency}}}).pnl;
  };
  EXPECT_EQ(loss_with(999), 1 * kMillionthsInDollar);
  EXPECT_EQ(loss_with(1000), 2 * kMillionthsInDollar);
  EXPECT_EQ(loss_with(1999), 2 * kMillionthsInDollar);
  EXPECT_EQ(loss_with(3000), 3 * kMillionthsInDollar);
  EXPECT_EQ(loss_with(3001), 0) << "it would arrive after the data ends";
}

TEST_P(SweepOn, AFillTakesOnlyWhatFiveLevelsDisplay) {
  Script script;
  for (u32 level = 1; level <= 6; ++level) script.ask(10'000 + level, 10);
  script.bid(10'000, 1);
  // Ten shares each at 1 to 5 cents above the bid at which they are marked.
  EXPECT_EQ(play(script, {.grid = {{5 * kBasisPoint, 1, 100, 0}}}),
            (Result{1, 50, -150 * kCent, 150 * kCent, -150 * kCent}));
}

TEST_P(SweepOn, StubQuotesAreNeitherTradedNorMarkedAt) {
  Script script;
  script.ask(19'999'999, 900).bid(1, 900).ask(10'001, 40).bid(10'000, 10);  // Buys the 40 at 100.01.
  script.at(1).ask(10'050, 5).ask(10'001, 0);                               // Sells the 10 at 100.00.
  script.at(2).bid(10'000, 0);                                              // The other 30 stay marked there.
  EXPECT_EQ(play(script, {.grid = {{5 * kBasisPoint, 1, 100, 0}}}),
            (Result{2, 50, -40 * kCent, 40 * kCent, -40 * kCent}));
}

TEST_P(SweepOn, TheSpreadIsAveragedOverAFullLookBack) {
  Script script;
  script.bid(9996, 100).ask(10'004, 100);                                // 8 bp.
  script.at(1).bid(9998, 100).at(2).ask(10'002, 100).at(3).bid(1, 100);  // 5.999, 4 and 4.
  const auto trades_with = [&](i64 threshold, u32 lookback) {
    return play(script, {.grid = {{threshold, lookback, 100, 0}}}).trades;
  };
  EXPECT_EQ(trades_with(4000, 2), 0) << "4 is not under 4";
  EXPECT_EQ(trades_with(4001, 2), 1);
  EXPECT_EQ(trades_with(5499, 4), 0) << "the mean is 5.49975";
  EXPECT_EQ(trades_with(5500, 4), 1);
  EXPECT_EQ(trades_with(100'000, 5), 0);
}

TEST_P(SweepOn, NothingTradesOnAnEmptyCrossedLockedOrHaltedBook) {
  const auto trades_after = [](const std::function<void(Script&)>& mishap, Nanos start = 0) {
    Script script;
    mishap(script.bid(10'000, 100).ask(10'001, 100).at(5));
    script.at(kSecond).bid(1, 0);
    return play(script, {.grid = {{5 * kBasisPoint, 1, 100, 10}}, .start = start}).trades;
  };
  EXPECT_EQ(trades_after([](Script&) {}), 1);
  EXPECT_EQ(trades_after([](Script&) {}, kTen + 1), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.bid(10'000, 0); }), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.ask(10'001, 0); }), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.bid(10'001, 5); }), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.bid(10'002, 5); }), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.status('H'); }), 0);
  EXPECT_EQ(trades_after([](Script& script) { script.status('H').at(20).status('T'); }), 1);
}

TEST_P(SweepOn, MinuteMarksGiveTheDrawdownAndTheSplitDividesTheProfit) {
  Script script;
  script.bid(1000, 100).ask(1001, 100);                                // Buys 100 at 10.01: -$1.
  script.at(kMinute).ask(1100, 100).ask(1001, 0).bid(1051, 100);       // +$50 at the minute's end.
  script.at(2 * kMinute).bid(901, 100).bid(1051, 0).bid(1000, 0);      // -$100 at the split, which is no minute's end.
  script.at(2 * kMinute + 40 * kSecond).bid(1021, 100);                // +$20.
  script.at(5 * kMinute).bid(1031, 100).at(6 * kMinute).ask(1100, 0);  // +$30, the last tradable mark.
  const Plan plan{.grid = {{10'000 * kBasisPoint, 1, 100, 0}}, .split = kTen + 2 * kMinute + 30 * kSecond};
  const Result result = play(script, plan);
  EXPECT_EQ(result, (Result{1, 100, 30 * kMillionthsInDollar, 30 * kMillionthsInDollar, -100 * kMillionthsInDollar}));
  EXPECT_EQ(result.out_of_sample_pnl(), 130 * kMillionthsInDollar);
}

TEST_P(SweepOn, APositionIsMarkedThroughSeveralMidnights) {
  Script script;
  script.bid(1000, 100).ask(1001, 100);                              // Buys 100 at 10.01.
  script.at(15 * kHour).ask(1100, 100).ask(1001, 0).bid(1051, 100);  // +$50.
  script.at(50 * kHour).bid(1021, 100).bid(1051, 0);                 // +$20.
  const Plan plan{.grid = {{10'000 * kBasisPoint, 1, 100, 0}}, .split = kTen + 40 * kHour};
  EXPECT_EQ(play(script, plan),
            (Result{1, 100, 20 * kMillionthsInDollar, 30 * kMillionthsInDollar, 50 * kMillionthsInDollar}));
  EXPECT_THROW(play(script.at(9 * kDay).bid(1022, 1), plan), std::length_error);
}

TEST_P(SweepOn, ImbalanceGoesShortThenFlatThenLong) {
  Script script;
  script.bid(1000, 100).ask(1002, 900);              // -80%: sells 100 at 10.00.
  script.at(1).ask(1002, 150);                       // -20%: holds.
  script.at(2).ask(1001, 100).at(3).bid(1000, 250);  // -43%, then 0: buys 100 at 10.01.
  script.at(4).bid(1000, 5000);                      // 90%: buys 100 at 10.01, marked at 10.00.
  const Result result = play(script, {.strategy = "imbalance", .grid = {{50 * kPercent, 1, 100, 0}}});
  EXPECT_EQ(result, (Result{3, 300, -2 * kMillionthsInDollar, 2 * kMillionthsInDollar, -2 * kMillionthsInDollar}));
}

TEST_P(SweepOn, MoneyIsExactFarPast32BitsAndRefusedPast64) {
  const Plan plan{.grid = {{20'000 * kBasisPoint, 1, 1'000'000, 0}}};
  const auto rising_to = [](u64 cents) {
    Script script;
    return script.bid(99, 1'000'000).ask(100, 1'000'000).at(1).ask(cents + 1, 1).ask(100, 0).bid(cents, 1);
  };
  EXPECT_EQ(play(rising_to(200'101), plan).pnl, 2'000'010'000 * kMillionthsInDollar);
  EXPECT_THROW(play(rising_to(9'000'000'000), plan), std::overflow_error);
}

TEST_P(SweepOn, TheRealAaplHour) {
  DW_NEEDS_CAPTURES();
  check_grids(Feed::kItch, messages_in(capture("itch/aapl-2012-06-21.itch.gz"), Framing::kBare), 10 * kHour + 7,
              20'000);
}

TEST_P(SweepOn, TheRealIexCapture) {
  DW_NEEDS_CAPTURES();
  check_grids(Feed::kIexDeep, messages_in(capture("iex/deep-2026-07-13.pcap.zst"), Framing::kIexTp), {}, 30'000);
}

TEST_P(SweepOn, ASimulatedDayWithHalts) {
  sim::ExchangeConfig config{.profile = sim::profile_named("hot").fitted_to(40'000), .halt_every = 500};
  config.profile.messages_per_second = 50;
  check_grids(Feed::kItch, simulated_day(Feed::kItch, config, 40'000), sim::kOpeningTime + 5 * kMinute, 300);
}

TEST_P(SweepOn, ManyConfigurationsOnStampsThatStepBack) {
  sim::Random random(3, 0);
  Script script;
  for (int i = 0; i < 3000; ++i) {
    script.at(i * kSecond + static_cast<Nanos>(random.below(90)) * kSecond);
    script.bid(995 + random.below(6), random.below(50)).ask(1001 + random.below(6), random.below(50));
  }
  Plan plan{.strategy = "imbalance", .fee = 1, .start = kTen};
  for (u32 i = 0; i < 300; ++i) plan.grid.push_back({i64{i} * 100, 1 + i % 16, 1 + i, i % 7 * kSecond});
  EXPECT_GT(sweep(Feed::kIexDeep, script.messages, plan, 40).back().trades, 0);
}

DW_TEST_ON(SweepOn, "cpu", "threads", "gpu");

}  // namespace
}  // namespace depthwall::test
