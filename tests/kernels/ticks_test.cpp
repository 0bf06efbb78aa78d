// Ticks against the plain reference, row for row, wherever batches and segments are cut.

#include "tests/support/captured_messages.hpp"
#include "tests/support/files.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tick_rig.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

class TicksOn : public OnBackend {
 protected:
  static void check(Feed feed, const Messages& messages, const ticks::TickConfig& config = {},
                    std::size_t batch_max = 30'000) {
    SCOPED_TRACE(testing::Message() << "depth " << config.depth << ", segments of " << config.segment_steps
                                    << ", batches to " << batch_max);
    expect_same_ticks(TickRun{backend(), feed, config, batch_max}.ticks_of(messages),
                      reference_ticks(feed, messages, config.depth));
  }

  static void check_every_cut(Feed feed, const Messages& messages) {
    check(feed, messages);
    check(feed, messages, {.depth = 1, .segment_steps = 1}, 200);
    check(feed, messages, {.depth = 2, .segment_steps = 3}, 20);
    check(feed, messages, {.depth = 9, .segment_steps = 7});
  }
};

TEST_P(TicksOn, ARowNeedsAChangeWithinTheDepthAndAReplaceIsOneStep) {
  const Itch abc;
  const Messages day{
      abc.add(1, 'B', 100, 500), abc.add(2, 'B', 30, 400),   abc.add(3, 'B', 7, 300), abc.replace(1, 4, 100, 500),
      abc.hidden(5, 450, 1),     abc.replace(4, 5, 60, 200), abc.status('H'),         abc.status('H'),
      abc.add(6, 'S', 9, 600)};
  const Nanos time = abc.time;
  const Ticks expected{{"ABC", time, false, true, {{50'000, 100}}, {}},
                       {"ABC", time, false, true, {{50'000, 100}, {40'000, 30}}, {}},
                       {"ABC", time, false, true, {{40'000, 30}, {30'000, 7}}, {}},
                       {"ABC", time, true, false, {{40'000, 30}, {30'000, 7}}, {}},
                       {"ABC", time, true, true, {{40'000, 30}, {30'000, 7}}, {{60'000, 9}}}};
  for (const std::size_t batch_max : {1, 1000}) {
    expect_same_ticks(TickRun{backend(), Feed::kItch, {.depth = 2}, batch_max}.ticks_of(day), expected);
  }
}

TEST_P(TicksOn, ABookInsideAnEventIsNeverShown) {
  const Deep abc;
  const Messages day{abc.level(kAsk, 10, 500), abc.level(kBid, 20, 500, false), abc.level(kAsk, 0, 500),
                     abc.level(kBid, 1, 500, false), abc.level(kBid, 20, 500)};
  const Ticks expected{{"ABC", abc.unix_time, false, true, {}, {{50'000, 10}}},
                       {"ABC", abc.unix_time, false, true, {{50'000, 20}}, {}}};
  for (const std::size_t batch_max : {1, 1000}) {
    expect_same_ticks(TickRun{backend(), Feed::kIexDeep, {}, batch_max}.ticks_of(day), expected);
  }
}

TEST_P(TicksOn, TheRealAaplHour) {
  DW_NEEDS_CAPTURES();
  check(Feed::kItch, messages_in(capture("itch/aapl-2012-06-21.itch.gz"), Framing::kBare));
}

TEST_P(TicksOn, TheRealIexCapture) {
  DW_NEEDS_CAPTURES();
  check(Feed::kIexDeep, messages_in(capture("iex/deep-2026-07-13.pcap.zst"), Framing::kIexTp));
}

TEST_P(TicksOn, SimulatedDays) {
  check(Feed::kItch, simulated_day(Feed::kItch, "hot", 1, 200'000));
  check(Feed::kItch, simulated_day(Feed::kItch, "2025", 2, 50'000), {.depth = 20});
  check(Feed::kIexDeep, simulated_day(Feed::kIexDeep, "hot", 3, 50'000));
}

// Few ids, so that they are reused, duplicated, unknown and overdrawn.
TEST_P(TicksOn, RandomOrdersGoodAndBad) {
  sim::Random random(7, 0);
  std::array<Itch, 3> stocks{{{1, "A"}, {2, "B"}, {65535, "LAST"}}};
  Messages day;
  while (day.size() < 6000) {
    Itch& stock = stocks.at(random.below(3));
    stock.time += random.below(3);
    const u32 price = random.below(20) == 0 ? UINT32_MAX : random.below(14);
    const u32 shares = random.below(30) == 0 ? UINT32_MAX : random.below(5);
    const std::array choices{stock.add(random.below(90), 'B', shares, price),
                             stock.add(random.below(90), 'S', shares, price),
                             stock.remove(random.below(90)),
                             stock.cancel(random.below(90), random.below(3)),
                             stock.execute(random.below(90), random.below(3)),
                             stock.replace(random.below(90), random.below(90), shares, price),
                             stock.status(random.below(2) == 0 ? 'H' : 'T'),
                             stock.operational(random.below(4) == 0 ? 'H' : 'T')};
    day.push_back(choices.at(random.below(random.below(10) == 0 ? 8 : 6)));
  }
  check_every_cut(Feed::kItch, day);
}

TEST_P(TicksOn, RandomLevelsAndEvents) {
  sim::Random random(8, 0);
  std::array<Deep, 2> stocks{{{"A"}, {"B"}}};
  Messages day;
  while (day.size() < 6000) {
    Deep& stock = stocks.at(random.below(2));
    stock.unix_time += random.below(3);
    const u64 price = random.below(20) == 0 ? kMillionthsMax / 100 : random.below(12);
    day.push_back(random.below(25) == 0
                      ? stock.status(random.below(2) == 0 ? 'H' : 'T')
                      : stock.level(random.below(2) == 0 ? kBid : kAsk, random.below(3), price, random.below(3) == 0));
  }
  check_every_cut(Feed::kIexDeep, day);
}

TEST_P(TicksOn, ADeepBookDrainsToItsLastLevel) {
  constexpr u32 kLevels = 6000;
  const Itch abc;
  Messages day;
  for (u32 i = 0; i < kLevels; ++i) day.push_back(abc.add(i, 'S', i + 1, 1000 + i));
  for (u32 i = 0; i < kLevels; ++i) day.push_back(abc.remove(i));
  check(Feed::kItch, day, {}, 5000);
  day.erase(day.begin() + 1200, day.begin() + kLevels);
  day.resize(1500);
  check(Feed::kItch, day, {.depth = ticks::kTickDepthMax}, 700);
}

TEST_P(TicksOn, AVeryDeepSideFillsInAnyOrderAndLosesItsBest) {
  constexpr u32 kLevels = 45'000;
  const Itch abc;
  Messages day;
  for (u32 i = 0; i < kLevels; ++i) day.push_back(abc.add(i * 7919 % kLevels, 'S', 1, 1 + i * 7919 % kLevels));
  for (u32 i = 0; i < 3000; ++i) day.push_back(abc.remove(i));
  check(Feed::kItch, day, {}, 2000);
}

TEST_P(TicksOn, OnlyTheChosenSymbols) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep}) {
    const Messages day = simulated_day(feed, "2019", 4, 20'000);
    Ticks expected = reference_ticks(feed, day);
    const std::vector<std::string> chosen{expected.back().symbol, expected.front().symbol};
    const std::size_t all = expected.size();
    std::erase_if(expected, [&](const auto& tick) { return std::ranges::count(chosen, tick.symbol) == 0; });
    EXPECT_LT(expected.size(), all);
    expect_same_ticks(TickRun{backend(), feed, {.symbols = chosen}, 5000}.ticks_of(day), expected);
  }
}

TEST_P(TicksOn, WhatTheSinkThrowsReachesTheEnginesThread) {
  const auto fail = [](const ticks::TickBatch&) { throw std::length_error("full"); };
  EXPECT_THROW(TickRun{backend()}.feed_to({Itch().add(1, 'B', 1, 1)}, fail), std::length_error);
}

DW_TEST_ON(TicksOn, "cpu", "threads", "gpu");

}  // namespace
}  // namespace depthwall::test
