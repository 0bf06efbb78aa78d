// The heat that files give of a time that the wall did not watch.
#include "tests/support/archived_days.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/playback_rig.hpp"
#include "tools/replay/heat_files.hpp"

namespace depthwall::test {
namespace {

using stage::HeatColumn;

constexpr Nanos kTen = new_york_instant(20'455, 10 * kHour);  // On 2026-01-02.

u8 code_at(const HeatColumn& column, Price price) {
  return column.step == 0 ? 0 : column.codes.at((price - column.low) / column.step);
}

u64 traded_in(const HeatColumn& column) { return column.flows[kBid].shares + column.flows[kAsk].shares; }

class FileHeat : public testing::Test {
 protected:
  static Itch after(Nanos seconds) { return {.time = 10 * kHour + seconds * kSecond}; }

  TempFolder folder;
  replay::ReplayFile dated = replay_file(folder.write(
      "2026-01-02.itch",
      binary_file(Messages{after(0).add(1, 'B', 100, 100'000), after(0).add(3, 'B', 1, 99'000),
                           after(20).hidden(7, 100'000, 1), after(30).remove(1), after(60).add(2, 'B', 100, 90'000)})));
  replay::ReplayFile undated = replay_file(
      folder.write("undated.itch",
                   binary_file(Messages{after(10).add(1, 'B', 300, 100'000), after(25).hidden(5, 100'000, 1),
                                        after(60).add(2, 'B', 100, 90'000)})),
      "TWO");
};

TEST_F(FileHeat, VenuesAreMergedWithTheirTradesAndOtherColumnsAreZero) {
  const i64 ten = kTen / kSecond;
  const auto heat = replay::heat_of_replay({dated, undated})({"ABC", kSecond, ten + 100}, {});
  ASSERT_EQ(std::pair(heat->interval, heat->newest), std::pair(kSecond, ten + 100));
  for (const auto& [second, shares] : {std::pair(-1, 0), {0, 100}, {9, 100}, {10, 400}, {31, 300}, {59, 300}, {61, 0}})
    EXPECT_EQ(code_at(heat->at(ten + second), 10 * kDollar), stage::heat_code(shares)) << second;
  for (i64 second = 0; second < 60; ++second)
    EXPECT_EQ(traded_in(heat->at(ten + second)), second == 20 ? 7 : second == 25 ? 5 : 0) << second;
}

TEST_F(FileHeat, AnyIntervalEndsAtItsNewestColumn) {
  for (const Nanos interval : {kSecond / 5, 256 * kSecond + 1}) {
    const i64 newest = (kTen + 15 * kSecond) / interval;
    const auto heat = replay::heat_of_replay({dated})({"ABC", interval, newest}, {});
    EXPECT_EQ(code_at(heat->at(newest), 10 * kDollar), stage::heat_code(100)) << interval;
    EXPECT_EQ(heat->at(kTen / interval - 1).step, 0) << interval;
  }
}

TEST_F(FileHeat, AQuestionThatIsStoppedOrOfAnUnknownSymbolHasNoColumns) {
  const std::stop_source stop;
  const ArchivedHeat heat_of = replay::heat_of_replay({dated});
  const auto is_blank = [](const auto& heat) { return std::ranges::none_of(heat->ring, &HeatColumn::step); };
  EXPECT_TRUE(is_blank(heat_of({"XYZ", kSecond, kTen / kSecond + 50}, stop.get_token())));
  stop.request_stop();
  EXPECT_TRUE(is_blank(heat_of({"ABC", kSecond, kTen / kSecond + 50}, stop.get_token())));
}

// The depth of 12,000 symbols is more than a mirror takes in a frame.
TEST_F(FileHeat, ALinkedVenueSendsNoDepthUntilItIsAskedFor) {
  struct Listener : VenueListener {
    void on_snapshot(const VenueImage& own, Nanos /*now*/) override { image = &own; }
    void on_update(const VenueImage&, const VenueChanges&, Nanos /*received_unix*/, Nanos /*now*/) override {}
    const VenueImage* image = nullptr;
  } listener;
  auto books = std::make_unique<replay::GatedVenue>(dated, dated.capture.open(), Backend{});
  ASSERT_TRUE(books->play_to(kTen + kSecond, {}));
  replay::LinkedVenue venue(std::move(books));
  venue.settle(listener, 0);
  ASSERT_NE(listener.image, nullptr);
  EXPECT_FALSE(listener.image->is_all_deep());
  venue.ask_for({});
  venue.settle(listener, 0);
  EXPECT_TRUE(listener.image->is_all_deep());
}

TEST(ArchivedHeat, ItIsOfTheDayAskedForAndAgreesWithAWallThatWatched) {
  ArchivedDays days(Feed::kPitch, {}, {true, false});
  days.start_node();
  days.run_until(1, 4 * kSecond);
  days.node.reset();
  const ArchivedHeat heat_of = replay::heat_of_archive(
      [&] { return std::vector{replay_file(days.path_of(0)).capture, replay_file(days.path_of(1)).capture}; },
      [] { return std::make_shared<Spelling>(); });

  for (const u32 day : {0, 1}) {
    const Nanos open = ArchivedDays::day(day).unix_start();
    PlaybackRig rig({replay_file(days.path_of(day))});
    rig.seek(open + kSecond);
    const std::string symbol = rig.board.chosen().at(0).symbol;
    rig.board.show({symbol});
    rig.rest();
    rig.seek(open + 3 * kSecond);
    const auto watched = rig.past();
    const auto heat = heat_of({symbol, watched->heat.interval, watched->heat.newest}, {});
    u64 traded = 0;
    for (i64 column = heat->newest - 8; column < heat->newest; ++column) {
      const HeatColumn& own = heat->at(column);
      const HeatColumn& seen = watched->heat.at(column);
      EXPECT_NE(own.step, 0);
      EXPECT_EQ(traded_in(own), traded_in(seen)) << column;
      traded += traded_in(own);
    }
    EXPECT_GT(traded, 0);
    const auto is_suspect_with = [&](const std::vector<std::string>& venues) {
      return heat_of({symbol, heat->interval, heat->newest, venues}, {})->at(heat->newest - 1).suspect;
    };
    const std::string recorded = replay_file(days.path_of(day)).capture.open()->venue();
    EXPECT_FALSE(is_suspect_with({recorded}));
    EXPECT_TRUE(is_suspect_with({recorded, "UNRECORDED"}));
  }
}

}  // namespace
}  // namespace depthwall::test
