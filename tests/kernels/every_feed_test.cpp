// One order flow in every protocol gives the same books, tape and ticks, wherever batches are cut.
#include "common/base/time_text.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tangled_flow.hpp"
#include "tests/support/tick_rig.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

class EveryFeed : public OnBackend {
 protected:
  using Tapes = std::map<std::string, std::vector<std::pair<Price, u64>>>;

  static Tapes tapes_of(EngineRig& rig) {
    std::map<u16, std::string> names;
    for (const FullBook& book : rig.engine.books()) names[book.symbol] = book.name;
    Tapes tapes;
    for (const Trade& trade : rig.tape) tapes[names.at(trade.symbol)].emplace_back(trade.price, trade.shares);
    return tapes;
  }

  static Tapes tapes_of(Feed feed, const Messages& messages) {
    ReferenceBook reference;
    for (const Bytes& message : messages) reference.apply(feed, message);
    Tapes tapes;
    for (const ReferenceBook::Print& print : reference.tape)
      tapes[print.symbol].emplace_back(print.price, print.shares);
    return tapes;
  }

  // Channels take turns at random, and a batch ends after one packet in `packets_per_batch`.
  static void send(EngineRig& rig, const std::vector<Messages>& channels, u32 packet_messages, u32 packets_per_batch) {
    sim::Random random(packet_messages, packets_per_batch);
    std::vector<std::span<const Bytes>> rests(channels.begin(), channels.end());
    while (!std::ranges::all_of(rests, &std::span<const Bytes>::empty)) {
      rig.channel = random.below(rests.size());
      std::span<const Bytes>& rest = rests[rig.channel];
      const std::size_t count = std::min<std::size_t>(1 + random.below(packet_messages), rest.size());
      if (count != 0) rig.send(rest.first(count));
      rest = rest.subspan(count);
      if (random.below(packets_per_batch) == 0) rig.drain();
    }
    rig.drain();
  }

  static void expect_books(EngineRig& rig, const Books& expected) {
    EXPECT_TRUE(books_of(rig.engine) == expected);
    EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
    for (const auto& [name, book] : expected) {
      for (const auto& [side, levels] : {std::pair(kBid, std::span(std::get<1>(book))), {kAsk, std::get<2>(book)}}) {
        EXPECT_TRUE(std::ranges::equal(rig.published(name).ladder(side),
                                       levels.first(std::min<std::size_t>(levels.size(), kDepthDefault))));
      }
    }
  }

  static constexpr std::array<std::pair<u32, u32>, 3> kCuts{{{1, 7}, {30, 3}, {30, 1'000'000}}};
};

TEST_P(EveryFeed, ASimulatedDayGivesItchsBooksAndTape) {
  constexpr u64 kMessages = 20'000;
  for (const char* profile : {"2019", "hot"}) {
    const sim::ExchangeConfig day{.profile = sim::profile_named(profile).fitted_to(kMessages), .halt_every = 3000};
    const Messages itch = simulated_day(Feed::kItch, day, kMessages);
    const Books expected = ReferenceDay(Feed::kItch, itch).books_after(kMessages);
    for (const Feed feed : kModifyingFeeds) {
      const std::vector<Messages> channels = simulated_channels(feed, day, kMessages);
      for (const auto& [packet_messages, packets_per_batch] : kCuts) {
        SCOPED_TRACE(test_name(feed) + ", " + profile + ", " + std::to_string(packets_per_batch));
        EngineRig rig(GetParam(), small_engine(feed));
        send(rig, channels, packet_messages, packets_per_batch);
        expect_books(rig, expected);
        EXPECT_TRUE(tapes_of(rig) == tapes_of(Feed::kItch, itch));
      }
    }
  }
}

TEST_P(EveryFeed, ManyModifiesReusesAndClearsOfOneIdInOneBatchApplyInOrder) {
  for (const Feed feed : kModifyingFeeds) {
    for (u64 seed = 1; seed <= 4; ++seed) {
      const Messages messages = TangledFlow(feed, seed).messages;
      for (const auto& [packet_messages, packets_per_batch] : kCuts) {
        SCOPED_TRACE(test_name(feed) + ", seed " + std::to_string(seed) + ", " + std::to_string(packets_per_batch));
        EngineRig rig(GetParam(), small_engine(feed), seed);
        send(rig, {messages}, packet_messages, packets_per_batch);
        expect_books(rig, ReferenceDay(feed, messages).books_after(messages.size()));
        EXPECT_TRUE(tapes_of(rig) == tapes_of(feed, messages));
      }
    }
  }
}

using EveryFeedsSums = EveryFeed;

TEST_P(EveryFeedsSums, LeaveOutOrdersThatWereCleared) {
  for (const Feed feed : kModifyingFeeds) {
    for (u64 seed = 1; seed <= 2; ++seed) {
      SCOPED_TRACE(test_name(feed) + ", seed " + std::to_string(seed));
      const Messages messages = TangledFlow(feed, seed).messages;
      EngineConfig config = small_engine(feed);
      config.depth = 0;
      config.keeps_levels = false;
      EngineRig rig(GetParam(), config, seed);
      send(rig, {messages}, 30, 3);
      EXPECT_TRUE(books_of(rig.engine) == ReferenceDay(feed, messages).books_after(messages.size()));
      EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
    }
  }
}

DW_TEST_ON(EveryFeedsSums, "cpu", "threads");
DW_TEST_ON(EveryFeed, "cpu", "threads", "shuffled", "gpu");

using EveryFeedsTicks = OnBackend;

TEST_P(EveryFeedsTicks, OfASimulatedDayAreItchs) {
  constexpr u64 kMessages = 20'000;
  const sim::ExchangeConfig day{.profile = sim::profile_named("2019").fitted_to(kMessages), .halt_every = 3000};
  const Ticks undated = reference_ticks(Feed::kItch, simulated_day(Feed::kItch, day, kMessages));
  for (const Feed feed : kModifyingFeeds) {
    Ticks expected = undated;
    if (feed != Feed::kPitch) {  // The others stamp instants, of the simulator's own date.
      for (ReferenceTick& tick : expected) tick.time = new_york_instant(parse_date("2026-01-02", ""), tick.time);
    }
    for (const std::size_t batch_max : {200, 30'000}) {
      SCOPED_TRACE(test_name(feed));
      expect_same_ticks(TickRun{backend(), feed, {}, batch_max}.ticks_of(simulated_day(feed, day, kMessages)),
                        expected);
    }
  }
}

// After each message, every symbol whose top five levels differ from before. Times are left out.
Ticks ticks_by_looking(Feed feed, const Messages& messages) {
  ReferenceBook reference;
  std::map<std::string, ReferenceTick> last;
  Ticks ticks;
  for (const Bytes& message : messages) {
    reference.apply(feed, message);
    for (const auto& [key, book] : reference.books()) {
      ReferenceTick tick{book.name, 0, false, true};
      for (const Level& level : book.levels(kBid, 5)) tick.bids.emplace_back(to_millionths(level.price), level.shares);
      for (const Level& level : book.levels(kAsk, 5)) tick.asks.emplace_back(to_millionths(level.price), level.shares);
      if (tick.bids != last[book.name].bids || tick.asks != last[book.name].asks)
        ticks.push_back(last[book.name] = tick);
    }
  }
  return ticks;
}

TEST_P(EveryFeedsTicks, FollowModifiesReusedIdsAndClears) {
  for (const Feed feed : kModifyingFeeds) {
    for (u64 seed = 1; seed <= 2; ++seed) {
      const Messages messages = TangledFlow(feed, seed).messages;
      for (const std::size_t batch_max : {50, 30'000}) {
        SCOPED_TRACE(test_name(feed) + ", seed " + std::to_string(seed) + ", " + std::to_string(batch_max));
        Ticks ticks = TickRun{backend(), feed, {}, batch_max}.ticks_of(messages);
        for (ReferenceTick& tick : ticks) tick.time = 0;
        expect_same_ticks(ticks, ticks_by_looking(feed, messages));
      }
    }
  }
}

DW_TEST_ON(EveryFeedsTicks, "cpu", "threads", "gpu");

}  // namespace
}  // namespace depthwall::test
