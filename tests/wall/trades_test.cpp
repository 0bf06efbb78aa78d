// Which trades and symbols count on the wall.
#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A wall on one venue, whose trades pass through an engine.
struct TradingWall {
  explicit TradingWall(const Backend& backend, u32 remembered = 64)
      : staging(backend), rig("cpu", with_log_of(remembered)) {
    const Deep deep{.unix_time = kStart};
    rig.run({deep.level(kBid, 100, 100'000), deep.level(kAsk, 100, 140'000)});
    venue.info = {.venue = to_name("ONE"), .epoch = 1, .time = kStart, .depth = kDepthDefault, .feed = Feed::kIexDeep};
    staging.join(venue);
    rig.frames.on_changes = [this](const VenueChanges& changes) { staging.update(venue, changes); };
  }

  static EngineConfig with_log_of(u32 trades) {
    EngineConfig config = small_engine(Feed::kIexDeep);
    config.log_trades = trades;
    return config;
  }

  void send(char type, u64 id, Price dollars, u64 shares, Nanos second, u8 flags) {
    venue.info.time = std::max(venue.info.time, kStart + second * kSecond);
    rig.run({Deep{.unix_time = kStart + second * kSecond}
                 .start(type, flags)
                 .little(4, shares)
                 .little(8, dollars * 10'000)
                 .little(8, id)});
  }

  void trade(u64 id, Price dollars, u64 shares, Nanos second, u8 conditions = 0) {
    send('T', id, dollars, shares, second,
         ((conditions & kOddLot) != 0 ? 0x20 : 0) | ((conditions & kExtendedHours) != 0 ? 0x40 : 0));
  }

  void break_trade(u64 id) { send('B', id, 1, 1, 0, 0); }

  Drawn draw(const std::string& view) {
    staging.show_only(view);
    staging.board.refresh(0);
    staging.board.market().record();
    return staging.draw();
  }

  Staging staging;
  static constexpr Nanos kStart = new_york_instant(20'000, 10 * kHour);

  EngineRig rig;
  VenueImage& venue = const_cast<VenueImage&>(rig.image());
};

class Prints : public OnBackend {};

TEST_P(Prints, AfterABreakEveryViewIsAsIfTheTradeHadNotBeen) {
  TradingWall wall(backend());
  TradingWall clean({});
  for (TradingWall* each : {&wall, &clean}) {
    each->trade(1, 11, 100, 1);
    each->trade(2, 14, 200, 9);
    each->trade(3, 13, 100, 9);
  }
  wall.trade(4, 130, 900, 9);
  ASSERT_THAT(wall.draw("candles").text(), HasSubstr("ABC 130.00"));
  wall.break_trade(4);
  for (const char* view : {"candles", "tape", "heatmap", "active", "movers", "map"}) {
    const Drawn drawn = wall.draw(view);
    EXPECT_TRUE(drawn == clean.draw(view)) << drawn.text();
  }
}

TEST_P(Prints, APriceThatCouldNotBeWorkedOutAgainIsMarked) {
  TradingWall wall(backend(), 2);
  for (const u64 id : {1, 2, 3}) wall.trade(id, 10 + static_cast<Price>(id), 100, 1);
  wall.trade(4, 130, 900, 1);
  wall.break_trade(4);
  const Drawn drawn = wall.draw("candles");
  EXPECT_THAT(drawn.text(stage::kQuietInk), AllOf(HasSubstr("~12.00"), Not(HasSubstr("130.00"))));
  EXPECT_THAT(drawn.shapes_of(stage::kRectangle, stage::kRising), testing::IsEmpty());
}

TEST_P(Prints, ExtendedHoursAreDrawnGreyAndOddLotsSetNoPriceOnceThereIsARegularTrade) {
  TradingWall wall(backend());
  wall.trade(1, 11, 5, 1, kExtendedHours | kOddLot);
  wall.trade(2, 12, 100, 2, kExtendedHours);
  const Drawn early = wall.draw("candles");
  EXPECT_THAT(early.text(), HasSubstr("ABC 12.00 ext"));
  EXPECT_EQ(early.shapes_of(stage::kDot, stage::kQuietInk).size(), 2);

  wall.trade(3, 13, 100, 3);
  wall.trade(4, 90, 1, 3, kOddLot);
  wall.trade(5, 80, 1, 4, kOddLot);
  EXPECT_THAT(wall.draw("candles").text(),
              AllOf(HasSubstr("ABC 13.00 +0.00%"), HasSubstr("vol 207"), Not(HasSubstr("80.00"))));
  EXPECT_THAT(wall.draw("active").text(), HasSubstr("ABC 13.00"));
  EXPECT_THAT(wall.draw("tape").text(), HasSubstr("10:00:04 80.00+ 1 x1 10:00:03 13.00+ 101 x2"));
}

DW_TEST_ON(Prints, "cpu", "gpu");

TEST(TapeRecorder, ARowWithForgottenTradesGoesWithTheBreakThatSetItsPrice) {
  TapeRecorder recorder;
  Trade trade{.time = kSecond, .price = kDollar, .shares = 1};
  for (; trade.id <= TapeRecorder::kTradesMax; ++trade.id) recorder.add(trade);
  trade.price *= 10;
  recorder.add(trade);
  trade.kind = TradeKind::kBreak;
  recorder.add(trade);
  EXPECT_EQ(recorder.tape().count, 0);
}

TEST(TestIssues, AreInNoListMapOrAutomaticPaneButCanBeAskedFor) {
  Changes market;
  market.symbol(1, "FLAGD").symbol(2, "ZVZZT").symbol(3, "NTEST A").symbol(4, "CBOE");
  market.symbols[0].is_test = 1;
  for (const u16 symbol : {1, 2, 3}) market.trade(symbol, 10, 900).trade(symbol, 90, 900);
  TestVenue venue = venue_named("ONE");
  venue.apply(market);
  Staging staging({});
  staging.join(venue);
  EXPECT_THAT(staging.text(), HasSubstr("no books but those of test issues"));

  staging.update(venue, Changes().trade(4, 10, 9000).trade(4, 11, 1));
  for (const char* view : {"active", "movers", "map"}) {
    staging.show_only(view);
    EXPECT_THAT(staging.text(), AllOf(HasSubstr("CBOE"), Not(testing::ContainsRegex("FLAGD|ZVZZT|NTEST"))));
  }
  EXPECT_THAT(staging.text(), HasSubstr("1 up 0 down"));
  EXPECT_THAT(staging.board.chosen(), ElementsAre(PaneChoice{"CBOE", 1}));

  staging.board.show({"zvzzt"});
  staging.show_only("candles");
  EXPECT_THAT(staging.text(), HasSubstr("ZVZZT 90.00"));
  staging.board.show({"FLAGD", "B", "C", "D", "E", "F", "G", "H", "I"});
  EXPECT_THAT(staging.text(), HasSubstr("FLAGD 90.00"));
}

TEST(TestIssues, AMarketOfNothingElseIsShownAsAnyOther) {
  Changes market = Changes().symbol(1, "ABC").trade(1, 10, 9).symbol(2, "XYZ").trade(2, 10, 1);
  for (Listing& symbol : market.symbols) symbol.is_test = 1;
  TestVenue venue = venue_named("ONE");
  venue.apply(market);
  Staging staging({});
  staging.join(venue);
  EXPECT_THAT(staging.board.chosen(), ElementsAre(PaneChoice{"ABC", 1}, PaneChoice{"XYZ", 1}));
}

}  // namespace
}  // namespace depthwall::test
