// The wall across midnight, changes of the clocks and trading dates.
#include "common/base/time_text.hpp"
#include "common/control/ladder_history.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"
#include "wall/past/past_heat.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Nanos at(const std::string& time) { return parse_time(time, "time").first_from(0); }

TestVenue dated(const std::string& name, const std::string& date, const std::string& time,
                Origin origin = Origin::kNetwork) {
  TestVenue venue = venue_named(name, origin, at(time));
  venue.info.date = parse_date(date, "date");
  return venue;
}

// A bid, an offer and a trade, all of one size.
Changes market(const VenueImage& venue, Price dollars, u64 shares) {
  return Changes()
      .symbol(1, "ABC")
      .level(1, kBid, 10, shares)
      .level(1, kAsk, 12, shares)
      .trade(1, dollars, shares, venue.info.time);
}

class Dates : public OnBackend {
 protected:
  void join(TestVenue& venue, Price dollars, u64 shares) {
    venue.apply(market(venue, dollars, shares));
    staging().join(venue);
  }

  void trade(TestVenue& venue, Nanos time, Price dollars) {
    venue.info.time = time;
    staging().update(venue, Changes().trade(1, dollars, 1, time));
  }

  std::string text_of_view(const std::string& view) {
    staging().show_only(view);
    return staging().text();
  }

  Staging& staging() {
    if (!staging_) staging_ = std::make_unique<Staging>(backend());
    return *staging_;
  }

 private:
  std::unique_ptr<Staging> staging_;
};

TEST_P(Dates, TheClockLastPriceTapeCandlesAndHeatCrossMidnight) {
  TestVenue venue = dated("ONE", "2026-07-14", "2026-07-13 23:58");
  join(venue, 11, 100);
  trade(venue, at("2026-07-13 23:59:59"), 12);
  EXPECT_THAT(staging().text(), HasSubstr("23:59:59 NY 2026-07-13 trading date 2026-07-14"));
  trade(venue, at("2026-07-14 00:01:30"), 10);
  EXPECT_THAT(text_of_view("candles"), AllOf(HasSubstr("00:01:30 NY 2026-07-14"), Not(HasSubstr("trading date")),
                                             HasSubstr("ABC 10.00 -9.09% vs 23:58"), HasSubstr("23:59 Jul 14 00:01")));
  EXPECT_THAT(text_of_view("tape"), EndsWith("00:01:30 10.00- 1 x1 23:59:59 12.00 1 x1"));
  EXPECT_THAT(text_of_view("heatmap"), HasSubstr("23:59 Jul 14 00:01"));
  EXPECT_EQ(staging().draw().shapes_of(stage::kDot).size(), 2);
}

TEST_P(Dates, TheHourThatComesTwiceIsNamedAndKeepsItsOrder) {
  TestVenue venue = dated("ONE", "2026-11-02", "2026-11-01 01:58");
  join(venue, 11, 100);
  trade(venue, venue.info.time + kMinute, 12);
  EXPECT_THAT(staging().text(), HasSubstr("01:59:00 EDT"));
  trade(venue, venue.info.time + 150 * kSecond, 10);
  EXPECT_THAT(text_of_view("heatmap"),
              AllOf(HasSubstr("01:01:30 EST"), HasSubstr("ABC 10.00"), HasSubstr("01:59 01:00 01:01")));
  EXPECT_THAT(text_of_view("tape"), EndsWith("01:01:30 10.00- 1 x1 01:59:00 12.00 1 x1"));
}

TEST_P(Dates, ALongChartHasRoundNewYorkTimesOnBothSidesOfTheHourThatIsSkipped) {
  TestVenue venue = dated("ONE", "2026-03-09", "2026-03-07 21:00");
  join(venue, 11, 100);
  trade(venue, at("2026-03-08 11:00"), 12);
  EXPECT_THAT(text_of_view("candles"),
              AllOf(HasSubstr("11:00:00 NY"), HasSubstr("22:00 Mar 8 03:00 04:00 06:00 08:00 10:00")));
}

TEST(DayLabel, AgreesWithTheCalendar) {
  for (const auto& [date, words] : {std::pair{"2024-02-29", "Feb 29"},
                                    {"2024-03-01", "Mar 1"},
                                    {"2026-12-31", "Dec 31"},
                                    {"2027-01-01", "Jan 1"},
                                    {"2027-02-28", "Feb 28"}}) {
    const stage::Label label = stage::Label().add_day(parse_date(date, "date"));
    EXPECT_EQ(std::string(label.letters.data(), label.length), words);
  }
}

TEST_P(Dates, NoDateIsShownWhenNoVenueHasOne) {
  TestVenue venue = venue_named("ONE", Origin::kSimulated, kDay - 2 * kMinute);
  join(venue, 11, 100);
  trade(venue, kDay + 90 * kSecond, 12);
  EXPECT_THAT(text_of_view("heatmap"),
              AllOf(HasSubstr("00:01:30 NY"), HasSubstr("23:59 00:00 00:01"), Not(HasSubstr("1970"))));
}

TEST_P(Dates, AnUndatedVenueIsPlacedOnTheDayOfThoseBesideIt) {
  TestVenue venue = dated("ONE", "2026-07-14", "2026-07-13 23:59");
  TestVenue undated = venue_named("TWO", Origin::kNetwork, kDay - 30 * kSecond);
  join(undated, 12, 20);
  join(venue, 11, 100);
  EXPECT_THAT(text_of_view("candles"), AllOf(HasSubstr("23:59:30 NY 2026-07-13"),
                                             HasSubstr("ABC 12.00 +9.09% vs 23:59"), HasSubstr("vol 120 1 s bars")));
  trade(venue, at("2026-07-14 00:00:01"), 11);
  trade(undated, kDay + 5 * kSecond, 10);
  EXPECT_THAT(text_of_view("tape"), EndsWith("00:00:05 10.00- 1 x1 00:00:01 11.00 1 x1"));
  staging().board.reconsider();
  EXPECT_THAT(text_of_view("active"), HasSubstr("ABC 10.00 -9.09%"));
}

TEST_P(Dates, AnUndatedVenueThatJoinedAfterMidnightIsMergedWithOneThatCrossedIt) {
  TestVenue early = venue_named("ONE", Origin::kSimulated, kDay + kHour);
  TestVenue late = venue_named("TWO", Origin::kSimulated, kHour + kSecond);
  join(early, 11, 100);
  join(late, 12, 20);
  EXPECT_THAT(text_of_view("candles"), AllOf(HasSubstr("ABC 12.00"), HasSubstr("vol 120 1 s bars")));
}

TEST_P(Dates, AVenueStillOnYesterdayIsLeftOutOfEverythingUntilItsDayRollsOver) {
  TestVenue left = dated("OLD", "2026-07-13", "2026-07-13 19:59");
  TestVenue venue = dated("ONE", "2026-07-13", "2026-07-13 19:59");
  left.apply(Changes().symbol(2, "GONE").trade(2, 500, 500, left.info.time));
  join(left, 11, 7);
  join(venue, 11, 100);
  staging().board.show({"ABC"});
  staging().draw();
  trade(venue, at("2026-07-13 19:59:50"), 12);
  ASSERT_THAT(text_of_view("ladder"), HasSubstr("10.00 107"));

  venue.clear();
  venue.info = dated("ONE", "2026-07-14", "2026-07-13 20:01").info;
  join(venue, 10, 30);
  EXPECT_THAT(text_of_view("ladder"), AllOf(HasSubstr("OLD LEFT OUT still on 2026-07-13"), HasSubstr("10.00 30")));
  EXPECT_THAT(text_of_view("candles"), HasSubstr("VWAP 10.00 vol 30"));
  EXPECT_THAT(text_of_view("tape"), HasSubstr("none seen yet"));
  EXPECT_THAT(text_of_view("active"), EndsWith("trade ABC 10.00 +0.00% $300"));
  EXPECT_THAT(text_of_view("map"), Not(HasSubstr("GONE")));
  staging().show_only("heatmap");
  const Drawn heat = staging().draw();
  EXPECT_EQ(
      std::ranges::count_if(heat.cells, [](u8 cell) { return cell >> 6 != static_cast<u8>(stage::Hue::kNeutral); }), 2);

  left.clear();
  left.info = dated("OLD", "2026-07-14", "2026-07-13 20:01").info;
  join(left, 10, 5);
  EXPECT_THAT(text_of_view("ladder"), AllOf(Not(HasSubstr("LEFT OUT")), HasSubstr("10.00 35")));
}

TEST_P(Dates, ADateThatComesInAnUpdateLeavesTheOthersOutAtOnce) {
  TestVenue left = dated("OLD", "2026-07-13", "2026-07-13 20:00");
  TestVenue venue = venue_named("ONE", Origin::kNetwork, 0);
  join(left, 11, 7);
  venue.apply(Changes().symbol(1, "ABC"));
  staging().join(venue);
  venue.info = dated("ONE", "2026-07-14", "2026-07-14 04:00").info;
  staging().update(venue, market(venue, 12, 30));
  EXPECT_THAT(text_of_view("heatmap"), HasSubstr("brightest 90 shares"));
  EXPECT_THAT(text_of_view("tape"), EndsWith("second 04:00:00 12.00 30 x1"));
}

TEST_P(Dates, AReplayThatEndedMidSessionIsLeftOutOnceTheOthersPassItsEnd) {
  TestVenue ended = dated("CUT", "2026-07-13", "2026-07-13 09:30", Origin::kReplay);
  TestVenue venue = dated("ONE", "2026-07-13", "2026-07-13 09:30", Origin::kReplay);
  ended.info.state = State::kClosed;
  ended.info.is_cut_short = 1;
  join(ended, 11, 7);
  join(venue, 11, 100);
  ASSERT_THAT(text_of_view("ladder"), HasSubstr("10.00 107"));
  trade(venue, at("2026-07-13 09:30:02"), 11);
  EXPECT_THAT(staging().text(), AllOf(HasSubstr("CUT LEFT OUT file ended 09:30:00"), HasSubstr("10.00 100")));
  trade(venue, at("2026-07-13 11:00"), 11);
  EXPECT_THAT(text_of_view("candles"), AllOf(HasSubstr("11:00:00 NY 2026-07-13"), HasSubstr("vol 102")));
}

TEST_P(Dates, AReplayOfAnotherDayHasPanesOfItsOwnAndIsInNoList) {
  TestVenue earlier = dated("A", "2012-06-21", "2012-06-21 10:00", Origin::kReplay);
  TestVenue venue = dated("B", "2026-07-13", "2026-07-13 10:00", Origin::kReplay);
  join(earlier, 11, 7000);
  join(venue, 12, 100);
  EXPECT_THAT(text_of_view("active"),
              AllOf(HasSubstr("A OTHER DAY 2012-06-21"), EndsWith("trade ABC 12.00 +0.00% $1,200")));
  EXPECT_THAT(staging().board.chosen(), ElementsAre(PaneChoice{"ABC", 2}, PaneChoice{"ABC", 1}));
  staging().board.use_layout(*preset_named("grid"));
  EXPECT_THAT(staging().text(), HasSubstr("2012-06-21 ABC 11.00"));
}

TEST_P(Dates, AReplayBegunAgainDropsItsPast) {
  TestVenue venue = venue_named("ONE", Origin::kReplay, 11 * kHour);
  join(venue, 11, 100);
  trade(venue, 11 * kHour, 12);
  venue.clear();
  venue.info.time = 10 * kHour;
  join(venue, 11, 100);
  trade(venue, 10 * kHour + kSecond, 10);
  EXPECT_THAT(text_of_view("tape"), EndsWith("second 10:00:01 10.00 1 x1"));
  EXPECT_THAT(text_of_view("heatmap"), HasSubstr("09:59 10:00"));
}

TEST_P(Dates, ANodeThatRestartsAndLoadsASnapshotLeavesThePastInPlace) {
  TestVenue venue = dated("ONE", "2026-07-14", "2026-07-14 10:00");
  join(venue, 11, 100);
  trade(venue, at("2026-07-14 10:00:30"), 12);
  venue.info.state = State::kStale;
  staging().update(venue, Changes());

  const VenueInfo before = venue.info;
  venue.clear();
  venue.info = venue_named("ONE", Origin::kNetwork, 0).info;
  venue.info.state = State::kRecovering;
  staging().join(venue);
  staging().draw();
  venue.info.date = before.date;
  venue.info.time = at("2026-07-14 04:00");
  staging().update(venue, Changes().symbol(1, "ABC").level(1, kBid, 10, 5).level(1, kAsk, 12, 5));
  staging().draw();
  venue.info.time = at("2026-07-14 10:01:30");
  venue.info.state = State::kLive;
  venue.info.messages += 1000;
  staging().update(venue, Changes());
  staging().board.reconsider();

  EXPECT_THAT(text_of_view("tape"), EndsWith("10:00:30 12.00 1 x1"));
  staging().show_only("heatmap");
  EXPECT_EQ(staging().draw().shapes_of(stage::kDot).size(), 1);
}

DW_TEST_ON(Dates, "cpu", "gpu");

class History : public testing::Test, public Market {
 protected:
  History() { venue.apply(market(venue, 11, 100)); }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return {&venue}; }
  void describe(control::Status& /*status*/) const override {}
  void add_books(const BookQuery& /*query*/, control::Books& /*books*/) const override {}

  control::History change_at(const std::string& time) {
    venue.info.time = at(time);
    venue.apply(Changes().level(1, kBid, 10, ++shares_));
    ladders_.step(*this, 0);
    control::History history;
    ladders_.fill("ABC", history);
    return history;
  }

  TestVenue venue = dated("ONE", "2026-07-14", "2026-07-13 23:59");

 private:
  LadderHistory ladders_;
  u64 shares_ = 0;
};

TEST_F(History, GoesOnAcrossMidnightAndStartsOverOnlyForAnotherDateOrAReplayBegunAgain) {
  change_at("2026-07-13 23:59");
  EXPECT_EQ(change_at("2026-07-14 00:01").venues(0).samples_size(), 2);
  ++venue.info.epoch;
  EXPECT_EQ(change_at("2026-07-14 00:02").venues(0).samples_size(), 3);
  ++venue.info.date;
  EXPECT_EQ(change_at("2026-07-14 00:03").venues(0).samples_size(), 1);
  ++venue.info.epoch;
  EXPECT_EQ(change_at("2026-07-13 22:00").venues(0).samples(0).time_ns(), at("2026-07-13 22:00"));
}

TEST_F(History, OfAStandbyOnAnotherDayIsNotDrawn) {
  const control::History yesterday = change_at("2026-07-13 16:00");
  ++venue.info.date;
  const std::array histories{yesterday, change_at("2026-07-14 10:00")};
  const std::array shown{ShownVenue{venue.info}};
  EXPECT_EQ(heat_of(histories, shown, 5 * kMinute)->newest, at("2026-07-14 10:00") / kSecond);
}

}  // namespace
}  // namespace depthwall::test
