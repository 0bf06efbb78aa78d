// Every executor equals the reference book at many points of a day, wherever packets and batches are cut.
#include "tests/support/engine_rig.hpp"
#include "tests/support/hard_flows.hpp"
#include "tests/support/simulated_day.hpp"

namespace depthwall::test {
namespace {

using sim::Random;

void expect_same_book(const FullBook& book, const ReferenceBook::Book& expected, const EngineRig& rig) {
  SCOPED_TRACE(book.name);
  const bool halted = expected.not_trading || expected.halted_operationally;
  EXPECT_EQ(std::tuple(book.name, book.incomplete, book.halted, book.mid_event),
            std::tuple(expected.name, expected.incomplete, halted, expected.mid_event));
  for (const Side side : {kBid, kAsk}) EXPECT_EQ(book.sides[side], expected.levels(side));
  if (book.name.empty() || expected.mid_event || rig.depth == 0) return;
  const SymbolImage& published = rig.published(book.name);
  EXPECT_EQ(std::pair(published.incomplete != 0, published.halted != 0), std::pair(expected.incomplete, halted));
  for (const Side side : {kBid, kAsk}) {
    EXPECT_THAT(published.ladder(side), testing::ElementsAreArray(expected.levels(side, rig.image().info.depth)));
  }
}

void expect_same(EngineRig& rig, ReferenceBook& reference) {
  const std::vector<FullBook> books = rig.engine.books();
  ASSERT_EQ(books.size(), reference.books().size());
  std::map<u16, std::string> names;
  u64 orders = 0;
  for (const FullBook& book : books) {
    const auto by_name = [&](const auto& entry) { return entry.second.name == book.name; };
    const auto expected = rig.feed == Feed::kItch ? reference.books().find(book.symbol)
                                                  : std::ranges::find_if(reference.books(), by_name);
    ASSERT_NE(expected, reference.books().end());
    expect_same_book(book, expected->second, rig);
    names[book.symbol] = book.name;
    for (const std::vector<Level>& side : book.sides) {
      for (const Level& level : side) orders += level.orders;
    }
  }
  if (rig.depth == 0) return;
  EXPECT_EQ(rig.use.orders, orders);
  std::vector<ReferenceBook::Print> tape;
  for (const Trade& trade : std::exchange(rig.tape, {}))
    tape.push_back({names[trade.symbol], trade.price, trade.shares});
  EXPECT_EQ(tape, std::exchange(reference.tape, {}));
}

class EngineProperty : public OnBackend {
 protected:
  // Fibres are slow, and a GPU needs large batches to use all its blocks.
  static u64 day_length() { return GetParam() == "shuffled" || GetParam() == "streamed" ? 12'000 : 150'000; }

  static void check(Feed feed, const Messages& day, u64 seed, bool keeps_levels = true) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed, 1);
    EngineConfig config = small_engine(feed);
    config.depth = keeps_levels ? std::array{32U, 3U, 100U}.at(seed % 3) : 0;
    config.keeps_levels = keeps_levels;
    config.stream_backlog = std::array{config.stream_backlog, 24U}.at(seed % 2);
    EngineRig rig(GetParam(), config, seed);
    ReferenceBook reference;
    std::size_t at = 0;
    std::size_t check_at = 0;
    while (at < day.size() && !HasFailure()) {
      const u32 octaves = random.chance(10) ? std::bit_width(day.size() / 16) : 5;
      const std::size_t batch_end = std::min(day.size(), at + random.spread(1, octaves));
      const u32 per_packet = random.chance(50) ? 3 : 45;
      while (at < batch_end) {
        const auto packet =
            std::span(day).subspan(at, std::min<std::size_t>(1 + random.below(per_packet), batch_end - at));
        rig.send(packet);
        for (const Bytes& message : packet) reference.apply(feed, message);
        at += packet.size();
      }
      rig.drain();
      if (at < check_at && at < day.size()) continue;
      check_at = at + day.size() / 50;
      expect_same(rig, reference);
    }
    EXPECT_EQ(rig.totals.sequence, day.size());
    EXPECT_FALSE(rig.totals.anomalies.make_venue_suspect());
  }
};

TEST_P(EngineProperty, SimulatedItchDays) {
  u64 seed = 0;
  for (const char* profile : {"2019", "2025", "hot"}) {
    ++seed;
    check(Feed::kItch, simulated_day(Feed::kItch, profile, seed, day_length()), seed);
  }
}

TEST_P(EngineProperty, SimulatedDeepDay) {
  check(Feed::kIexDeep, simulated_day(Feed::kIexDeep, "2025", 6, day_length()), 6);
}

TEST_P(EngineProperty, DayWithMissingMessages) {
  Random random(9, 0);
  check(Feed::kItch, with_holes(simulated_day(Feed::kItch, "hot", 9, day_length()), random), 9);
}

TEST_P(EngineProperty, CollidingOrderIds) {
  u64 seed = 10;
  for (const u32 ids : {6, 200, 5000}) {
    Random random(++seed, 0);
    check(Feed::kItch, hostile_orders(random, day_length() / 4, ids), seed);
  }
}

TEST_P(EngineProperty, ADeepSideThatFillsAndDrains) {
  for (const u64 seed : {15, 16, 17}) {
    Random random(seed, 0);
    check(Feed::kItch, tides(random, day_length() / 8), seed);
  }
}

TEST_P(EngineProperty, LevelsSetAgainAndAgain) {
  for (const u64 seed : {21, 22}) {
    Random random(seed, 0);
    check(Feed::kIexDeep, hostile_levels(random, day_length() / 4), seed);
  }
}

using SummedLevels = EngineProperty;

TEST_P(SummedLevels, EqualThoseThatAreKeptAllAlong) {
  Random random(31, 0);
  check(Feed::kItch, with_holes(simulated_day(Feed::kItch, "hot", 31, day_length()), random), 31, false);
  check(Feed::kItch, hostile_orders(random, day_length() / 4, 200), 32, false);
  check(Feed::kIexDeep, hostile_levels(random, day_length() / 4), 33, false);
}

DW_TEST_ON(SummedLevels, "cpu", "threads");
DW_TEST_ON(EngineProperty, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
