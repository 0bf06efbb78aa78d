// One order flow in every protocol gives the same books, tape and ticks, wherever batches are cut.
#include "common/base/time_text.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tick_rig.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

constexpr std::array kModifyingFeeds{Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar};

// Few ids and symbols, so that one batch modifies, deletes and reuses each id many times, across clears.
class TangledFlow {
 public:
  TangledFlow(Feed feed, u64 seed) : feed_(feed), random_(seed, 9), ids_(seed % 2 == 0 ? 3 : 200) {
    for (u32 symbol = 0; feed == Feed::kPillar && symbol < kSymbols; ++symbol)
      messages.push_back(pillar(symbol).mapping());
    while (messages.size() < 6000) step();
  }

  Messages messages;

 private:
  static constexpr u32 kSymbols = 3;

  struct Order {
    u32 symbol;
    u32 shares;
  };

  static std::string name(u32 symbol) { return {static_cast<char>('A' + symbol)}; }
  static Pillar pillar(u32 symbol) { return {symbol + 1, name(symbol)}; }
  static DeepPlus iex(u32 symbol) { return {{name(symbol)}}; }

  void say(const Bytes& deep_plus, const Bytes& pitch, const Bytes& nyse) {
    messages.push_back(
        std::array{deep_plus, pitch, nyse}.at(std::ranges::find(kModifyingFeeds, feed_) - kModifyingFeeds.begin()));
  }

  void step() {
    const u64 id = random_.below(ids_);
    const u32 shares = 1 + random_.below(50);
    const u32 price = 5000 + random_.below(12);
    const auto found = orders_.find(id);
    const u32 symbol = found == orders_.end() ? random_.below(kSymbols) : found->second.symbol;
    const Pitch pitch{name(symbol)};
    const u32 roll = random_.below(1000);
    if (roll < 3) {
      say(iex(symbol).clear(), pitch.unit_clear(), pillar(symbol).clear());
      std::erase_if(orders_, [&](const auto& order) { return feed_ == Feed::kPitch || order.second.symbol == symbol; });
    } else if (found == orders_.end()) {
      const char side = random_.chance(50) ? 'B' : 'S';
      say(iex(symbol).add(id, side, shares, price), pitch.add(id, side, shares, price),
          pillar(symbol).add(id, side, shares, price));
      orders_[id] = {symbol, shares};
    } else if (roll < 100) {
      say(iex(symbol).remove(id), pitch.remove(id), pillar(symbol).remove(id));
      orders_.erase(found);
    } else if (roll < 200) {
      const u32 taken = std::min(shares, found->second.shares);
      say(iex(symbol).execute(id, taken, price, id), pitch.execute(id, taken, id),
          pillar(symbol).execute(id, taken, price, id));
      found->second.shares -= taken;
      if (found->second.shares == 0) orders_.erase(found);
    } else if (const u64 next = random_.below(ids_); roll < 400 && feed_ == Feed::kPillar && !orders_.contains(next)) {
      messages.push_back(pillar(symbol).replace(id, next, shares, price));
      orders_.erase(found);
      orders_[next] = {symbol, shares};
    } else {
      say(iex(symbol).modify(id, shares, price),
          roll < 300 ? pitch.execute_to(id, 1, shares, price, id) : pitch.modify(id, shares, price),
          pillar(symbol).modify(id, shares, price));
      found->second.shares = shares;
    }
  }

  Feed feed_;
  sim::Random random_;
  u32 ids_;
  std::map<u64, Order> orders_;
};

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

DW_TEST_ON(EveryFeed, "cpu", "shuffled", "gpu");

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

DW_TEST_ON(EveryFeedsTicks, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
