// The host's quick ladders equal the plain ones of common/market/ladder.hpp, whatever the deltas.
#include <gmock/gmock.h>

#include "common/market/ladder.hpp"
#include "tests/support/images.hpp"
#include "tests/support/messages.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

constexpr Price kCent = kDollar / 100;

struct PlainLadders {
  bool apply(const LevelDelta& delta, u32 depth) {
    std::vector<Level>& levels = sides[{delta.symbol, delta.side}];
    auto count = static_cast<u32>(levels.size());
    levels.resize(depth);
    const bool fitted = apply_to_ladder(levels.data(), count, depth, delta);
    levels.resize(count);
    return fitted;
  }

  std::map<std::pair<u16, Side>, std::vector<Level>> sides;
};

// Prices lie on a grid that drifts one way, so that ladders slide to the end of their room.
std::vector<LevelDelta> random_deltas(sim::Random& random, PlainLadders& plain, u32 depth, Price tick, i64 drift,
                                      bool& fitted) {
  std::vector<LevelDelta> deltas;
  for (u32 left = random.spread(1, 8); left > 0; --left) {
    const auto symbol = static_cast<u16>(random.below(3) * 32'767);
    const auto side = static_cast<Side>(random.below(2));
    const Price price = (1000 + drift + random.below(2 * depth)) * tick;
    LevelDelta delta{price, random.below(3) * (random.next() >> 2), random.below(9), symbol, side, 0};
    const std::vector<Level>& levels = plain.sides[{symbol, side}];
    if (levels.size() == depth && random.chance(95)) {
      delta.price = random.chance(50) ? levels.front().price : levels.back().price;
      delta.shares = 0;
    }
    fitted &= plain.apply(delta, depth);
    deltas.push_back(delta);
  }
  return deltas;
}

void check_against_plain_ladders(u32 depth, Price tick, i64 direction, u64 seed) {
  SCOPED_TRACE(testing::Message() << "depth " << depth << ", tick " << tick << ", seed " << seed);
  sim::Random random(seed, 0);
  PlainLadders plain;
  LadderStore store;
  for (i64 frame = 0; frame < 300; ++frame) {
    bool fitted = true;
    const std::vector<LevelDelta> deltas = random_deltas(random, plain, depth, tick, direction * frame, fitted);
    ASSERT_EQ(store.apply(deltas, depth), fitted);
    u64 checksum = 0;
    for (const auto& [key, levels] : plain.sides) {
      ASSERT_TRUE(std::ranges::equal(store.pair(key.first).ladder(key.second), levels)) << "in frame " << frame;
      for (const Level& level : levels) checksum += level_checksum(key.first, key.second, level);
    }
    ASSERT_EQ(store.checksum(), checksum);
  }
  EXPECT_EQ(store.symbols_end(), 65'535);
}

TEST(LadderStore, EqualsPlainLaddersHoweverWrongItsGuessesAre) {
  u64 seed = 0;
  for (const u32 depth : {1U, 2U, kDepthDefault, kDepthMax}) {
    for (const Price tick : {kCent / 100, kCent, 5 * kCent, 5000 * kDollar}) {
      for (const i64 direction : {-1, 0, 1}) check_against_plain_ladders(depth, tick, direction, ++seed);
    }
  }
}

TEST(LadderStore, HoldsEverySymbolAtOnce) {
  std::vector<LevelDelta> deltas;
  deltas.reserve(kSymbolsMax);
  for (u32 symbol = 0; symbol < kSymbolsMax; ++symbol)
    deltas.push_back({kDollar, symbol + 1, 1, static_cast<u16>(symbol), kAsk, 0});
  LadderStore store;
  ASSERT_TRUE(store.apply(deltas, 8));
  for (const LevelDelta& delta : deltas) {
    ASSERT_THAT(store.pair(delta.symbol).ladder(kAsk), testing::ElementsAre(level(10'000, delta.shares, 1)));
  }
}

TEST(VenueImage, ASnapshotHoldsTheLevelsOfASymbolThatWasNeverNamed) {
  VenueImage venue = venue_named("XNAS");
  venue.apply(Changes().level(7, kBid, 10, 100));
  const Bytes snapshot = venue.snapshot({.info = venue.info});
  Frame frame{};
  ASSERT_EQ(decode_frame(snapshot, frame), "");
  EXPECT_THAT(frame.records.deltas, testing::ElementsAre(testing::Field(&LevelDelta::symbol, 7)));
}

}  // namespace
}  // namespace depthwall::test
