// What each view draws for a known market.
#include "kernels/stage/views/heat_cells.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"
#include "wall/layout/scene_text.hpp"

namespace depthwall::test {
namespace {

using stage::Hue;
using stage::Primitive;
using testing::HasSubstr;

class Views : public OnBackend {
 protected:
  void open(const std::string& view, const Changes& changes) {
    staging_ = std::make_unique<Staging>(backend());
    staging().show_only(view);
    venue.apply(changes);
    staging().join(venue);
    draw();
  }

  void after(Nanos span, const Changes& changes = {}) {
    venue.info.time += span;
    staging().update(venue, changes);
  }

  static Changes book() {
    return Changes().symbol(1, "ABC").level(1, kBid, 98, 400).level(1, kBid, 99, 100).level(1, kAsk, 101, 200);
  }

  // The bar of one venue that lies beside a word.
  static Primitive bar_beside(const Drawn& drawn, const std::string& price, u32 place = 0) {
    const int y = drawn.word(price).middle();
    for (const Primitive& bar : drawn.shapes_of(stage::kRectangle, stage::venue_colour(place))) {
      if (bar.y0 < y && y < bar.y1) return bar;
    }
    throw std::runtime_error("no bar lies beside " + price);
  }

  Staging& staging() { return *staging_; }
  Drawn draw() { return staging().draw(); }

  TestVenue venue = venue_named("ONE");
  TestVenue other = venue_named("TWO");

 private:
  std::unique_ptr<Staging> staging_;
};

constexpr Drawn::Cell kUnknown{Hue::kNeutral, stage::kUnknownBrightness};

int length_of(const Primitive& primitive) { return primitive.x1 - primitive.x0; }

TEST_P(Views, LadderBarsHaveTheirLevelsLengthAndStackByVenue) {
  open("ladder", book());
  other.apply(Changes().symbol(9, "ABC").level(9, kBid, 99, 200));
  staging().join(other);
  const Drawn drawn = draw();
  const Primitive longest = bar_beside(drawn, "98.00");
  const Primitive first = bar_beside(drawn, "99.00");
  const Primitive second = bar_beside(drawn, "99.00", 1);
  EXPECT_GT(length_of(longest), 1500);
  EXPECT_NEAR(length_of(first), length_of(longest) / 4.0, 1);
  EXPECT_NEAR(length_of(second), length_of(longest) / 2.0, 1);
  EXPECT_NEAR(length_of(bar_beside(drawn, "101.00")), length_of(longest) / 2.0, 1);
  EXPECT_EQ(std::pair(first.x0, first.x1), std::pair(longest.x0, second.x0));
  EXPECT_THAT(drawn.text(), testing::AllOf(HasSubstr("O ONE LIVE"), HasSubstr("T TWO LIVE")));
  EXPECT_EQ(drawn.text(stage::kLetterInk), "O T O O");
  EXPECT_EQ(drawn.word("300").middle(), drawn.word("99.00").middle());

  EXPECT_LT(drawn.word("101.00").middle(), drawn.word("99.00").middle());
  EXPECT_LT(drawn.word("99.00").middle(), drawn.word("98.00").middle());
  EXPECT_EQ(drawn.word("99.00").box.height(), 2 * drawn.word("98.00").box.height());
}

TEST_P(Views, ALadderShowsFineAndNegativePrices) {
  Changes changes = Changes().symbol(1, "ABC").level(1, kBid, -37, 100);
  changes.levels.push_back({1, kAsk, {1, 200, 1}});
  open("ladder", changes);
  const Drawn drawn = draw();
  EXPECT_LT(drawn.word("0.000000001").middle(), drawn.word("-37.000000000").middle());
  EXPECT_THAT(drawn.text(), HasSubstr("spread 37.000000001"));
}

TEST_P(Views, CandlesSpanNegativePrices) {
  open("candles", book().prior_close(1, 50).trade(1, -108, 100).trade(1, -100, 300));
  const Drawn drawn = draw();
  const Primitive rising = drawn.shapes_of(stage::kRectangle, stage::kRising).at(0);
  EXPECT_NEAR(rising.y1, drawn.word("-108.00").middle(), 2);
  EXPECT_NEAR((rising.y0 + rising.y1) / 2.0, drawn.word("-104.00").middle(), 2);
  EXPECT_THAT(drawn.text(), testing::AllOf(HasSubstr("VWAP -102.00"), HasSubstr("-300.00%")));
}

TEST_P(Views, AHeatmapFollowsNegativeQuotes) {
  Changes changes = Changes().symbol(1, "ABC").level(1, kBid, -37, 100);
  changes.levels.push_back({1, kAsk, {-37 * kDollar + kDollar / 10, 200, 1}});
  open("heatmap", changes);
  const Drawn drawn = draw();
  EXPECT_LT(drawn.word("-36.90").middle(), drawn.word("-37.00").middle());
  EXPECT_THAT(drawn.text(), HasSubstr("brightest"));
}

// Under the sanitizers, this also finds any overflow.
TEST_P(Views, EachTakesTheWholeRangeOfPrices) {
  constexpr Price kMost = kPriceMax / kDollar;
  for (const auto& [view, text] : {std::pair{"ladder", "spread 200000000.00"},
                                   {"depth", "1 offered"},
                                   {"candles", "VWAP 0.0000"},
                                   {"heatmap", "brightest"},
                                   {"tape", "100000000.00"}}) {
    venue.clear();
    Changes changes = Changes().symbol(1, "ABC").level(1, kBid, -kMost, 1).level(1, kAsk, kMost, 1);
    changes.prior_closes.emplace_back(1, 1);
    open(view, changes);
    for (const Price dollars : {kMost, -kMost}) {
      after(kSecond, Changes().trade(1, dollars, 1, venue.info.time + kSecond));
      draw();
    }
    after(kSecond);
    EXPECT_THAT(draw().text(), HasSubstr(text)) << view;
  }
}

TEST(Changes, OfAnySizeAreWorkedOutWithoutOverflow) {
  EXPECT_EQ(stage::change_from(kPriceMax, -kPriceMax), -20'000);
  EXPECT_EQ(stage::change_from(1'000'000 * kDollar, 2'500'000 * kDollar), 15'000);
  EXPECT_GT(stage::change_from(1, kPriceMax), i64{1} << 62);
}

TEST_P(Views, CumulativeDepthRisesAwayFromTheSpread) {
  open("depth", book());
  const Drawn drawn = draw();
  std::vector<Primitive> bids = drawn.shapes_of(stage::kRectangle, stage::bar_colour(kBid));
  bids.erase(bids.begin());  // The strip's swatch.
  const std::vector<Primitive> asks = drawn.shapes_of(stage::kRectangle, stage::bar_colour(kAsk));
  ASSERT_EQ(std::pair(bids.size(), asks.size()), std::pair(2UL, 1UL));
  const auto height = [](const Primitive& primitive) { return primitive.y1 - primitive.y0; };
  EXPECT_NEAR(height(bids[0]), height(bids[1]) / 5.0, 1);
  EXPECT_NEAR(height(asks[0]), height(bids[1]) * 2 / 5.0, 1);
  EXPECT_EQ(bids[1].x1, bids[0].x0);
  EXPECT_NEAR(asks[0].x0 - bids[0].x1, 2 * length_of(bids[0]), 2);  // Two dollars against one.
  EXPECT_THAT(drawn.text(), HasSubstr("500 bid 200 offered"));
}

TEST_P(Views, CandlesSpanTheirTradesAndTheTrendIsTheRunningAverage) {
  open("candles", book().trade(1, 100, 300).trade(1, 108, 100));
  after(
      10 * kSecond,
      Changes().trade(1, 106, 200, venue.info.time + 10 * kSecond).trade(1, 104, 200, venue.info.time + 10 * kSecond));
  const Drawn drawn = draw();
  const Primitive rising = drawn.shapes_of(stage::kRectangle, stage::kRising).at(0);
  const Primitive falling = drawn.shapes_of(stage::kRectangle, stage::kFalling).at(0);
  EXPECT_NEAR(rising.y0, drawn.word("108.00").middle(), 2);
  EXPECT_NEAR(rising.y1, drawn.word("100.00").middle(), 2);
  EXPECT_NEAR(falling.y0, drawn.word("106.00").middle(), 2);
  EXPECT_GT(falling.x0, rising.x1);
  EXPECT_NEAR(drawn.shapes_of(stage::kLine).at(0).y0, drawn.word("102.00").middle(), 2);
  EXPECT_THAT(drawn.text(), HasSubstr("VWAP 103.50 vol 800"));
}

TEST_P(Views, TheHeatmapKeepsAPeakThatLastedOneUpdate) {
  open("heatmap", book());
  after(100 * kSecond);
  after(kMillisecond, Changes().level(1, kBid, 99, 90'000));
  after(kMillisecond, Changes().level(1, kBid, 99, 100));
  after(50 * kSecond);
  const Drawn drawn = draw();
  const int row = drawn.row_at(drawn.word("99.00").middle() - 1);
  ASSERT_EQ(drawn.columns(), 300);
  EXPECT_EQ(drawn.cell(299 - 50, row), (Drawn::Cell{Hue::kRising, stage::kBrightest}));
  for (const int column : {299 - 51, 299 - 49, 299}) {
    EXPECT_THAT(drawn.cell(column, row).brightness, testing::AllOf(testing::Gt(0), testing::Lt(stage::kBrightest / 2)));
  }
  EXPECT_EQ(drawn.cell(299, drawn.row_at(drawn.word("101.00").middle() - 1)).hue, Hue::kFalling);
  EXPECT_EQ(drawn.cell(299 - 151, row), kUnknown);  // Before the wall was watching.

  staging().canvas = {240, 180};
  const Drawn small = draw();
  ASSERT_LT(small.columns(), 300);
  EXPECT_THAT(small.cells, testing::Contains(stage::cell_of(Hue::kRising, stage::kBrightest)));
}

TEST_P(Views, PastAFullLadderTheHeatmapIsUnknownUntilItHasAWideOne) {
  constexpr Price kCent = kDollar / 100;
  Changes market = Changes().symbol(1, "ABC").level(1, kAsk, 100, 200);
  std::vector<Addressed<Level>> wide{{{0, kWideDepth}, {100 * kDollar, 200}}};
  for (const u32 cents : {1, 2, 3, 4, 10}) wide.push_back({{0, cents}, {100 * kDollar - cents * kCent, 300}});
  for (const auto& [address, level] : std::span(wide).subspan(1, 4)) market.levels.push_back({1, kBid, level});
  open("heatmap", market);
  const auto cell_at = [&](int cents) {
    const Drawn drawn = draw();
    return drawn.cell(299, drawn.row_at(drawn.word("100.00").middle() - 1) - cents);
  };
  const auto unknown_rows = [&] {
    return draw().shapes_of(stage::kRectangle, stage::with_alpha(stage::kQuietInk, 0x30)).size();
  };
  EXPECT_GT(unknown_rows(), 5);
  EXPECT_EQ(cell_at(-4).hue, Hue::kRising);
  EXPECT_EQ(cell_at(-5), kUnknown);
  EXPECT_EQ(cell_at(-10), kUnknown);
  EXPECT_EQ(cell_at(5).brightness, 0) << "the offers are all known";
  EXPECT_THAT(staging().board.market().interest().wide, testing::ElementsAre("ABC"));

  const Addressed<Listing> listing{{1}, {.name = to_name("ABC"), .wide_row = 1}};
  staging().update(venue, venue.apply(FrameRows{.listings = {&listing, 1}, .wide_levels = wide}));
  EXPECT_EQ(cell_at(-5).brightness, 0);
  EXPECT_EQ(cell_at(-10).hue, Hue::kRising);
  EXPECT_EQ(draw().shapes_of(stage::kRectangle, stage::with_alpha(stage::kRising, 0xC0)).size(), 5) << "bars beside it";
  EXPECT_EQ(unknown_rows(), 0);
}

TEST_P(Views, TheHeatmapFollowsThePrice) {
  open("heatmap", book());
  after(kSecond, Changes()
                     .level(1, kBid, 98, 0)
                     .level(1, kBid, 99, 0)
                     .level(1, kAsk, 101, 0)
                     .level(1, kBid, 199, 5)
                     .level(1, kAsk, 201, 5));
  EXPECT_THAT(draw().text(), testing::AllOf(HasSubstr("100.00"), HasSubstr("200.00")));
  after(6 * kMinute);
  EXPECT_THAT(draw().text(), testing::AllOf(testing::Not(HasSubstr("100.00")), HasSubstr("199.00")));
}

TEST_P(Views, TradesAreDotsWhoseAreaFollowsTheirSize) {
  open("heatmap", book());
  after(10 * kSecond, Changes().trade(1, 101, 400, venue.info.time + 10 * kSecond));
  after(60 * kSecond, Changes().trade(1, 99, 100, venue.info.time + 60 * kSecond));
  after(60 * kSecond, Changes().trade(1, 102, 1, venue.info.time + 60 * kSecond));
  const Drawn drawn = draw();
  const Primitive bought = drawn.shapes_of(stage::kDot, stage::kRising).at(0);
  const Primitive sold = drawn.shapes_of(stage::kDot, stage::kFalling).at(0);
  EXPECT_NEAR(length_of(bought), 2 * length_of(sold), 2);
  EXPECT_NEAR((bought.y0 + bought.y1) / 2.0, drawn.word("101.00").middle(), 2);
  EXPECT_NEAR((sold.y0 + sold.y1) / 2.0, drawn.word("99.00").middle(), 2);
  EXPECT_NEAR((sold.x0 + sold.x1 - bought.x0 - bought.x1) / 2.0, length_of(drawn.grids[0]) / 5.0, 2);
}

TEST_P(Views, AnOutageStaysMarkedInTheHistory) {
  open("heatmap", book());
  venue.info.state = State::kStale;
  after(10 * kSecond);
  venue.info.state = State::kLive;
  venue.info.time += 60 * kSecond;
  staging().join(venue);
  after(20 * kSecond);
  const Drawn drawn = draw();
  EXPECT_EQ(drawn.cell(299 - 50, 0).hue, Hue::kSuspect);
  EXPECT_NE(drawn.cell(299 - 85, 0).hue, Hue::kSuspect);
  EXPECT_NE(drawn.cell(299 - 10, 0).hue, Hue::kSuspect);
  EXPECT_EQ(drawn.text(stage::kAlarm), "OUTAGE");
}

TEST_P(Views, TheHeatmapInventsNothingForTimeThatAReplayLeaptOver) {
  open("heatmap", book());
  venue.info.messages += 60'000;
  after(100 * kSecond, Changes().level(1, kBid, 99, 500));
  const Drawn drawn = draw();
  const int row = drawn.row_at(drawn.word("99.00").middle() - 1);
  EXPECT_EQ(drawn.cell(299 - 50, row), kUnknown);
  EXPECT_GT(drawn.cell(299, row).brightness, 0);
}

TEST_P(Views, TheTapeSumsEachSecondAndMovesOnceASecond) {
  open("tape", book());
  staging().still = false;
  after(0, Changes().trade(1, 100, 5).trade(1, 101, 7).trade(1, 99, 1, 10 * kHour + kSecond));
  EXPECT_THAT(draw().text(), HasSubstr("none seen yet"));
  staging().now += kSecond;
  EXPECT_THAT(draw().text(), testing::EndsWith("10:00:01 99.00- 1 x1 10:00:00 101.00 12 x2"));
}

TEST_P(Views, ALateTradeGoesToItsOwnSecondAndABrokenOneLeavesTheTapeAndTheHeatmap) {
  open("tape", book());
  after(9 * kSecond, Changes().trade(1, 101, 5, 10 * kHour + 9 * kSecond).trade(1, 99, 900, 10 * kHour + 2 * kSecond));
  EXPECT_THAT(draw().text(), testing::EndsWith("10:00:09 101.00+ 5 x1 10:00:02 99.00 900 x1"));
  Changes broken = Changes().trade(1, 99, 900, 10 * kHour + 2 * kSecond);
  broken.trades[0].kind = TradeKind::kBreak;
  after(0, broken);
  EXPECT_THAT(draw().text(), testing::EndsWith("second 10:00:09 101.00 5 x1"));
  staging().show_only("heatmap");
  EXPECT_EQ(draw().shapes_of(stage::kDot).size(), 1);
}

TEST_P(Views, AnImbalanceThatHasEndedIsNotListed) {
  open("auctions", book().imbalance(1, kBid, 700, 0, 100));
  ASSERT_THAT(draw().text(), HasSubstr("700 BUY"));
  after(0, Changes().imbalance(1, kBid, 0, 0, 100));
  staging().board.reconsider();
  EXPECT_THAT(draw().text(), HasSubstr("none now"));
  staging().join(venue);
  EXPECT_THAT(draw().text(), HasSubstr("none now"));
}

TEST_P(Views, TheListsRankByValueAndByChangeAboveAFloor) {
  Changes market;
  market.symbol(1, "BIG").trade(1, 100, 1000).trade(1, 101, 1000).symbol(2, "DROP").trade(2, 10, 1).trade(2, 8, 1);
  open("active", market.symbol(3, "IDLE"));
  EXPECT_THAT(draw().text(), testing::EndsWith("BIG 101.00 +1.00% $201,000 DROP 8.00 -20.00% $18"));
  staging().show_only("movers");
  EXPECT_THAT(draw().text(), testing::EndsWith("MOVERS vs 1st trade $50K+ BIG 101.00 +1.00% $201,000"));
  staging().board.use_layout(parse_layout("movers-floor = 0\n[[pane]]\nview = 'movers'\nat = [0, 0, 12, 12]", "f"));
  EXPECT_THAT(draw().text(), testing::EndsWith("trade DROP 8.00 -20.00% $18 BIG 101.00 +1.00% $201,000"));
}

TEST_P(Views, AListStarsTheChangesThatLackAPriorClose) {
  Changes market;
  market.symbol(1, "OLD").prior_close(1, 50).trade(1, 100, 1000).symbol(2, "IPO").trade(2, 10, 9000).trade(2, 11, 1);
  open("movers", market);
  EXPECT_THAT(draw().text(),
              testing::EndsWith("vs close *1st trade $50K+ OLD 100.00 +100.00% $100,000 IPO 11.00 +10.00%* $90,011"));
}

TEST_P(Views, AListCanBeConfinedToTheWatchlist) {
  open("active", Changes().symbol(1, "BIG").trade(1, 100, 1000).symbol(2, "MINE").trade(2, 10, 1));
  staging().show_only("active", "watchlist = true");
  EXPECT_THAT(draw().text(), testing::EndsWith("no watchlist"));
  staging().board.show({"mine"});
  EXPECT_THAT(draw().text(), testing::EndsWith("MY ACTIVE by value vs 1st trade MINE 10.00 +0.00% $10"));
}

TEST_P(Views, AnOldLastPriceGoesWithItsAge) {
  open("candles", book().trade(1, 100, 5));
  after(59 * kSecond);
  EXPECT_THAT(draw().text(), HasSubstr("ABC 100.00 +0.00%"));
  after(11 * kMinute);
  EXPECT_THAT(draw().text(), HasSubstr("ABC 100.00 11m +0.00%"));
  staging().show_only("active");
  EXPECT_THAT(draw().text(), HasSubstr("ABC 100.00 11m +0.00%"));
}

TEST_P(Views, AThinChartHasADotForEachTrade) {
  open("candles", book().trade(1, 100, 400));
  after(kMinute, Changes().trade(1, 104, 1, venue.info.time + kMinute));
  const Drawn drawn = draw();
  const std::vector<Primitive> dots = drawn.shapes_of(stage::kDot);
  ASSERT_EQ(dots.size(), 2);
  EXPECT_NEAR((dots[0].y0 + dots[0].y1) / 2.0, drawn.word("100.00").middle(), 2);
  EXPECT_GT(length_of(dots[0]), length_of(dots[1]));
  EXPECT_GE(length_of(dots[1]), 10);
}

TEST_P(Views, AMarketThatHasTradedButNotMovedHasNoMovers) {
  Changes market;
  open("movers", market.symbol(1, "FLAT").trade(1, 100, 1000));
  EXPECT_THAT(draw().text(), testing::EndsWith("MOVERS $50K+ none now"));
}

TEST_P(Views, ImbalancesTakeTheMoversPlaceOnlyWhileTheyAreFresh) {
  Changes market = book();
  market.imbalances.push_back({1, {1, venue.info.time, 100 * kDollar, 5000, 1200, kAsk, Auction::kClosing, 1}});
  open("auctions", market);
  EXPECT_THAT(draw().text(), testing::EndsWith("CLOSE imbalances ABC 100.00 1,200 SELL 5,000 paired"));
  staging().board.use_layout(std::nullopt);
  EXPECT_THAT(draw().text(), testing::AllOf(HasSubstr("1,200 SELL"), testing::Not(HasSubstr("MOVERS"))));
  after(2 * kMinute);
  staging().board.reconsider();
  EXPECT_THAT(draw().text(), testing::AllOf(HasSubstr("MOVERS"), testing::Not(HasSubstr("SELL"))));
}

DW_TEST_ON(Views, "cpu", "gpu");

TEST(MessageRates, WhatASeekLeapsOverIsNotCounted) {
  MessageRates rates;
  VenueInfo venue{.origin = Origin::kReplay};
  const auto measure = [&](State state, u64 messages, Nanos seconds) {
    venue.state = state;
    venue.messages = messages;
    return rates.measure(venue, seconds * kSecond);
  };
  measure(State::kLive, 0, 1);
  EXPECT_EQ(measure(State::kLive, 100, 2), 100);
  EXPECT_EQ(measure(State::kRecovering, 100, 3), std::nullopt);
  EXPECT_EQ(measure(State::kLive, 9000, 4), std::nullopt);
  EXPECT_EQ(measure(State::kLive, 9200, 5), 200);
}

}  // namespace
}  // namespace depthwall::test
