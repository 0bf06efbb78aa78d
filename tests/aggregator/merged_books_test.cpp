// Every symbol's best bid and offer, against a plain sum of the venues' images.
#include "kernels/merge/merged_books.hpp"

#include "aggregator/consolidate.hpp"
#include "aggregator/merge_feed.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/images.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

class Merging : public OnBackend {
 protected:
  static constexpr u32 kSymbols = 40;

  // Each venue numbers the symbols in its own way.
  void restart(VenueImage& venue) {
    venue.clear();
    Changes names;
    const u32 shift = random.below(60'000);
    for (u32 symbol = 0; symbol < kSymbols; ++symbol) names.symbol(shift + symbol, "S" + std::to_string(symbol));
    venue.apply(names);
    change(venue, 50);
    feed.on_snapshot(venue, 0);
  }

  // Four prices a side always fit, and the sides' ranges meet.
  Changes change(VenueImage& venue, u32 count) {
    Changes changes;
    for (; count > 0; --count) {
      const auto side = static_cast<Side>(random.below(2));
      const u16 symbol = venue.by_name().find("S" + std::to_string(random.below(kSymbols)))->second->number;
      changes.level(symbol, side, 10 + 2 * side + random.below(4), random.chance(85) ? 0 : 1 + random.below(99));
    }
    EXPECT_TRUE(venue.apply(changes));
    return changes;
  }

  void expect_plain_sums(merge::MergedBooks& books) {
    feed.take(batch);
    books.apply(batch);
    std::vector<const VenueImage*> images(venues.size());
    std::ranges::transform(venues, images.begin(), [](const VenueImage& venue) { return &venue; });
    const std::vector<merge::Top> tops = books.tops();
    std::array<u32, 3> crossings{};
    for (const auto& [name, symbol] : venues.front().by_name()) {
      const ConsolidatedBook book = consolidate(images, name, 1);
      std::array<merge::Best, 2> best{};
      for (const Side side : {kBid, kAsk}) {
        for (const MergedLevel& level : book.sides[side]) best[side] = {level.total.price, level.total.shares};
      }
      ASSERT_EQ(tops.at(feed.row_of(name).value_or(kSymbols)).sides, best) << name;
      if (best[kBid].shares != 0 && best[kAsk].shares != 0)
        ++crossings[static_cast<u32>(crossing_of(best[kBid].price, best[kAsk].price))];
    }
    EXPECT_EQ(std::pair(books.symbols(Crossing::kLocked), books.symbols(Crossing::kCrossed)),
              std::pair(crossings[1], crossings[2]));
  }

  void SetUp() override {
    OnBackend::SetUp();
    if (IsSkipped()) return;
    feed = MergeFeed(backend().gpu);
    while (venues.size() < kMergedVenuesMax)
      restart(venues.emplace_back(venue_named("V" + std::to_string(venues.size()))));
  }

  sim::Random random{1, 1};
  std::deque<VenueImage> venues;
  MergeFeed feed{-1};
  merge::Batch batch;
};

TEST_P(Merging, FollowsUpdatesSnapshotsAndStatesFromEitherMemory) {
  merge::MergedBooks books(backend());
  const auto pool = std::make_shared<BlockPool>(backend(), 8 << 20);
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    for (u32 updates = random.below(20); updates > 0; --updates) {
      VenueImage& venue = venues[random.below(venues.size())];
      if (random.chance(5)) restart(venue);
      venue.info.state = random.chance(70) ? State::kStale : State::kLive;
      const Changes changes = change(venue, random.spread(1, 13));
      FrameRecords records = changes;
      if (random.chance(50))
        (records.deltas_on_gpu = pool->take(records.deltas.size_bytes())).write(records.deltas.data());
      feed.on_update(venue, records, 0, 0);
    }
    expect_plain_sums(books);
  }
}

TEST_P(Merging, TakesASnapshotsLevelsWhereTheyLie) {
  merge::MergedBooks books(backend());
  const auto pool = std::make_shared<BlockPool>(backend(), 1 << 20);
  VenueImage& venue = venues.front();
  change(venue, 500);
  const std::vector<LevelDelta> levels = venue.levels();
  venue.snapshot_on_gpu = pool->take(levels.size() * sizeof(LevelDelta));
  venue.snapshot_on_gpu.write(levels.data());
  feed.on_snapshot(venue, 0);
  expect_plain_sums(books);
}

TEST_P(Merging, AMergeThatFallsBehindStartsAgainFromSnapshots) {
  merge::MergedBooks books(backend());
  const Changes changes = change(venues[3], 100'000);
  for (int updates = 0; updates < 30; ++updates) feed.on_update(venues[3], changes, 0, 0);
  expect_plain_sums(books);
  while (!feed.has_fallen_behind()) feed.on_update(venues[3], changes, 0, 0);
  feed.on_update(venues[4], change(venues[4], 500), 0, 0);
  feed.catch_up(0);
  expect_plain_sums(books);
}

DW_TEST_ON(Merging, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
