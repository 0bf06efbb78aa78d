// What the wall's kernel makes of frames: those it refuses, the depth it keeps, and a large market's rankings.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Mirrored : public OnBackend {
 protected:
  void open(const std::string& view) {
    staging_ = std::make_unique<Staging>(backend());
    staging().show_only(view);
    venue.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 100).level(1, kAsk, 13, 70).trade(1, 11, 5));
    staging().join(venue);
  }

  // The frame has two levels, a trade's bar and its totals.
  void send_altered(const std::function<void(Bytes&)>& alter) {
    const u32 since = venue.version;
    const VenueChanges changes = venue.apply(Changes().level(1, kBid, 10, 777).level(1, kAsk, 13, 888).trade(1, 12, 5));
    staging().pass_rows(venue, since, alter);
    staging().board.market().on_update(venue, changes, 0, 0);
  }

  std::string_view fault() { return staging().board.market().mirrors().fault_in(venue); }
  Staging& staging() { return *staging_; }

  TestVenue venue = venue_named("ONE");

 private:
  std::unique_ptr<Staging> staging_;
};

TEST_P(Mirrored, NoRowOfADamagedFrameIsShownAndItsVenueIsStaleUntilASnapshot) {
  for (const std::size_t from_end : {1, 100, 200}) {  // In the depth, and in the summaries.
    venue.clear();
    open("ladder");
    send_altered([=](Bytes& frame) { frame[frame.size() - from_end] ^= 4; });
    EXPECT_THAT(staging().text(), AllOf(HasSubstr("ONE STALE"), HasSubstr("10.00 100"), HasSubstr("13.00 70")));
    EXPECT_EQ(fault(), kFailedChecksum);

    staging().update(venue, Changes().level(1, kAsk, 13, 999));
    EXPECT_THAT(staging().text(), AllOf(HasSubstr("ONE STALE"), HasSubstr("13.00 70")));

    staging().join(venue);
    EXPECT_THAT(staging().text(), AllOf(Not(HasSubstr("STALE")), HasSubstr("10.00 777"), HasSubstr("13.00 999")));
    EXPECT_EQ(fault(), "");
  }
}

TEST_P(Mirrored, ARowOutOfRangeIsRefusedThoughItsChecksumIsRight) {
  open("ladder");
  send_altered([](Bytes& frame) {
    store_little<4>(&frame[frame.size() - sizeof(Addressed<Bar>) + offsetof(RowAddress, slot)], BarSeries::kBarsMax);
    reseal(frame);
  });
  EXPECT_THAT(staging().text(), AllOf(HasSubstr("ONE STALE"), HasSubstr("10.00 100")));
  EXPECT_EQ(fault(), kOutOfRange);
}

TEST_P(Mirrored, ADamagedSnapshotLeavesNoOldRowsUnderNewNames) {
  open("ladder");
  venue.clear();
  venue.apply(Changes().symbol(1, "NEW").level(1, kBid, 50, 1));
  staging().pass_rows(venue, 0, [](Bytes& frame) { frame.back() ^= 1; });
  staging().board.market().on_snapshot(venue, 0);
  staging().board.show({"NEW"});
  EXPECT_THAT(staging().text(), AllOf(HasSubstr("ONE STALE"), HasSubstr("NEW"), Not(HasSubstr("10.00"))));
}

TEST_P(Mirrored, ARepeatedPriceLeavesNoRowOfAnEarlierPictureOnTheLadder) {
  open("ladder");
  staging().update(venue, Changes().level(1, kBid, 9, 55).level(1, kBid, 8, 44));
  ASSERT_THAT(staging().text(), HasSubstr("9.00 55"));
  const Addressed<Level> repeat{{1, 1}, {10 * kDollar, 100, 1}};
  staging().update(venue, venue.apply(FrameRows{.levels = {&repeat, 1}}));
  EXPECT_THAT(staging().text(), HasSubstr("10.00 100 8.00 44"));
}

TEST_P(Mirrored, TheHeatmapsPresentBookCatchesUpWithFramesThatCameTooThickToSample) {
  open("heatmap");
  const auto bids = [&] {
    return staging().draw().shapes_of(stage::kRectangle, stage::with_alpha(stage::kRising, 0xC0)).size();
  };
  ASSERT_EQ(bids(), 1);
  for (const Price cents : {995, 997}) {
    venue.info.messages += 1000;
    staging().update(venue, Changes{.levels = {{1, kBid, {cents * kDollar / 100, 5, 1}}}});
  }
  staging().now += kMillisecond;
  EXPECT_EQ(bids(), 3);
}

TEST_P(Mirrored, APlaceThatPassesToAnotherSymbolKeepsNothingOfTheFirst) {
  open("ladder");
  Mirrors& mirrors = staging().board.market().mirrors();
  mirrors.want(venue, std::array{7U});
  const auto mirror = std::make_unique<stage::Mirror>();
  mirrors.read(venue, *mirror);
  EXPECT_EQ(mirror->deep_of(1), nullptr);
  ASSERT_EQ(mirror->deep_of(7), mirror->deep.data());
  EXPECT_THAT(mirror->deep[0].levels, testing::Each(Level{}));
  EXPECT_EQ(mirror->deep[0].bars[0].volume, 0);
}

TEST_P(Mirrored, TheListsOfALargeMarketAreItsBestInOrderAndTiesGoByName) {
  constexpr u32 kSymbols = 5000;
  sim::Random random(1, 1);
  Changes market;
  std::vector<std::pair<i64, std::string>> expected;
  for (u32 number = 0; number < kSymbols; ++number) {
    // The best are spaced so that they meet in few heats.
    const u64 shares = 1 + random.below(40) + (number % stage::kHeats < 2 ? 40 : 0);
    const std::string name = fmt::format("S{:04}", number);
    market.symbol(number, name).trade(number, 10, shares);
    expected.emplace_back(-static_cast<i64>(shares), name);
  }
  std::ranges::sort(expected);
  venue.apply(market);
  Staging staging(backend());
  staging.canvas = {1000, 4000};
  staging.display = {.distance_m = 1};
  staging.show_only("active");
  staging.join(venue);

  std::vector<std::string> listed;
  for (const Word& word : staging.draw().words()) {
    if (word.text.size() == 5 && word.text[0] == 'S' && std::isdigit(word.text[1]) != 0) listed.push_back(word.text);
  }
  ASSERT_EQ(listed.size(), stage::kListRowsMax);
  for (std::size_t rank = 0; rank < listed.size(); ++rank) EXPECT_EQ(listed[rank], expected[rank].second) << rank;
  for (std::size_t rank = 0; rank < stage::kSymbolsShownMax; ++rank)
    EXPECT_EQ(staging.board.chosen().at(rank).symbol, expected[rank].second);
}

DW_TEST_ON(Mirrored, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
