// What the wall's kernel finds as it watches the market.
#include <fmt/core.h>

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Alerting : public OnBackend {
 protected:
  void open(const std::string& settings = "") {
    staging = std::make_unique<Staging>(backend());
    staging->show_only("alerts", settings);
    venue.apply(Changes()
                    .symbol(1, "ABC")
                    .prior_close(1, 100)
                    .trade(1, 100, 200'000)
                    .level(1, kBid, 99, 100)
                    .level(1, kAsk, 101, 100));
    staging->join(venue);
  }

  // The alerts that are new, newest first.
  std::vector<std::string> after(Nanos span, Changes changes = {}) {
    venue.info.time += span;
    for (Trade& trade : changes.trades) trade.time = venue.info.time;
    staging->update(venue, changes);
    return look(span);
  }

  std::vector<std::string> look(Nanos span = kSecond) {
    const stage::AlertList& list = staging->board.overview().alerts().list(false);
    const u64 before = list.count;
    staging->board.refresh(staging->now += span);
    std::vector<std::string> fresh;
    for (const auto& row : std::span(list.rows).first(list.count - std::min(before, list.count)))
      fresh.push_back(text_of(row.name) + " " + std::string(row.words.letters.data(), row.words.length));
    return fresh;
  }

  TestVenue venue = venue_named("ONE");
  std::unique_ptr<Staging> staging;
};

TEST_P(Alerting, HaltsAndResumptionsAreShownWithTheirTimes) {
  open();
  EXPECT_THAT(staging->text(), HasSubstr("ALERTS none yet"));
  after(kSecond, Changes().symbol(1, "ABC", false, true));
  after(kMinute, Changes().symbol(1, "ABC"));
  EXPECT_THAT(staging->text(), testing::EndsWith("~10:01:01 ABC RESUMED last=100.00 10:00:01 ABC HALTED last=100.00"));
}

TEST_P(Alerting, AMoveIsReportedOnceAtEachMultipleAndOnlyAboveTheFloor) {
  open();
  EXPECT_THAT(after(kSecond, Changes().trade(1, 104, 1).symbol(2, "THIN").prior_close(2, 1)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().trade(1, 106, 1).trade(2, 9, 1)), ElementsAre("ABC +6.00% @106.00"));
  EXPECT_THAT(after(kSecond, Changes().trade(1, 101, 1)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().trade(1, 107, 1)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().trade(1, 110, 1)), ElementsAre("ABC +10.00% @110.00"));
  EXPECT_THAT(after(kSecond, Changes().trade(1, 95, 1)), ElementsAre("ABC -5.00% @95.00"));
}

TEST_P(Alerting, LargeSizeAtTheBestPriceIsReportedAsItArrivesAndAsItIsPulled) {
  open();
  EXPECT_THAT(after(kSecond, Changes().level(1, kBid, 100, 20'000)), ElementsAre("ABC new bid 20,000 @100.00"));
  EXPECT_THAT(after(kSecond, Changes().level(1, kBid, 100, 0).trade(1, 100, 500)),
              ElementsAre("ABC pulled bid 19,500 @100.00"));
  EXPECT_THAT(after(kSecond, Changes().level(1, kBid, 100, 20'000)), IsEmpty()) << "one a minute";
}

TEST_P(Alerting, SizeThatIsUncoveredDidNotArriveAndSizeThatTradesWasNotPulled) {
  open();
  EXPECT_THAT(after(kSecond, Changes().level(1, kAsk, 102, 30'000).level(1, kAsk, 101, 0)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().level(1, kAsk, 102, 0).trade(1, 102, 30'000)),
              ElementsAre("ABC traded 30,000 @102.00"));
}

TEST_P(Alerting, WhatGathersWhileAReplayLeapsIsNotOneEvent) {
  open();
  EXPECT_THAT(after(30 * kSecond, Changes().trade(1, 101, 90'000).level(1, kBid, 100, 90'000)), IsEmpty());
}

TEST_P(Alerting, NorIsASummaryThatComesLateJustAfterAFastStretch) {
  open();
  venue.info.time += kMinute;
  staging->update(venue, Changes());
  look(kSecond / 10);
  EXPECT_THAT(after(kSecond / 10, Changes().level(1, kBid, 100, 90'000)), IsEmpty());
  after(kMinute);
  EXPECT_THAT(after(kSecond, Changes().level(1, kAsk, 101, 90'000)), ElementsAre(HasSubstr("new offer")));
}

TEST_P(Alerting, AHaltThatEndsUnseenIsReportedLate) {
  open();
  after(kSecond, Changes().symbol(1, "ABC", false, true));
  venue.info.state = State::kRecovering;
  after(kSecond);
  venue.info.state = State::kLive;
  venue.apply(Changes().symbol(1, "ABC"));
  staging->join(venue);
  EXPECT_THAT(staging->text(), HasSubstr("ALERTS ~10:00:02 ABC RESUMED"));
}

TEST_P(Alerting, VenuesMustStayCrossedForASecond) {
  open();
  TestVenue other = venue_named("TWO");
  other.apply(Changes().symbol(5, "ABC").level(5, kBid, 102, 100));
  staging->join(other);
  EXPECT_THAT(after(kSecond / 2), IsEmpty());
  EXPECT_THAT(after(kSecond / 2), ElementsAre("ABC CROSSED @102.00"));
  EXPECT_THAT(after(5 * kMinute), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().level(1, kAsk, 101, 0)), IsEmpty());
  after(kSecond, Changes().level(1, kAsk, 102, 1));
  EXPECT_THAT(after(kSecond), ElementsAre("ABC LOCKED @102.00"));
}

TEST_P(Alerting, AnImbalanceIsReportedAgainOnlyWhenItChangesSides) {
  open();
  EXPECT_THAT(after(kSecond, Changes().imbalance(1, kBid, 40'000, 0, 100)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().imbalance(1, kBid, 60'000, 0, 100)),
              ElementsAre("ABC BUY imbalance 60,000 @100.00"));
  EXPECT_THAT(after(kSecond, Changes().imbalance(1, kBid, 70'000, 0, 100)), IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().imbalance(1, kAsk, 70'000, 0, 100)), ElementsAre(HasSubstr("SELL")));
}

TEST_P(Alerting, NoneComesFromABookInDoubtOrFromTheSnapshotThatMendsIt) {
  open();
  EXPECT_THAT(after(kSecond, Changes().symbol(1, "ABC", true).level(1, kBid, 100, 90'000).trade(1, 120, 90'000)),
              IsEmpty());
  EXPECT_THAT(after(kSecond, Changes().symbol(1, "ABC")), IsEmpty());
  venue.apply(Changes().level(1, kBid, 100, 0).trade(1, 120, 90'000, venue.info.time));
  staging->join(venue);
  EXPECT_THAT(look(), IsEmpty());
  EXPECT_THAT(staging->text(), HasSubstr("none yet"));
}

TEST_P(Alerting, ThoseThatAReplayHasGoneBackBeforeAreForgotten) {
  open();
  after(kSecond, Changes().trade(1, 106, 1));
  after(kSecond, Changes().trade(1, 111, 1));
  venue.info.time -= kSecond;
  staging->join(venue);
  EXPECT_THAT(staging->text(), testing::EndsWith("ALERTS 10:00:01 ABC +6.00% @106.00"));
}

TEST_P(Alerting, TheLayoutSetsTheRulesAndTheScope) {
  open("watchlist = true\n[alerts]\nhalts = false\nmove-percent = 0.5\nresting = 0");
  staging->board.show({"MINE"});
  after(kSecond, Changes().symbol(2, "MINE").prior_close(2, 100).trade(2, 100, 1000));
  EXPECT_THAT(
      after(kSecond,
            Changes().trade(1, 101, 1).trade(2, 99, 1).level(2, kBid, 98, 90'000).symbol(1, "ABC", false, true)),
      ElementsAre("ABC +1.00% @101.00", "MINE -1.00% @99.00"));
  EXPECT_THAT(staging->text(), testing::EndsWith("MY ALERTS 10:00:02 MINE -1.00% @99.00"));
}

TEST_P(Alerting, EverySymbolIsWatchedAndEachAlertIsLogged) {
  open();
  Changes listed;
  Changes halted;
  for (u32 number = 2; number < 3000; ++number) {
    listed.symbol(number, fmt::format("S{}", number));
    if (number % 10 == 9) halted.symbol(number, fmt::format("S{}", number), false, true);
  }
  after(kSecond, listed);
  staging->board.go_live();
  testing::internal::CaptureStderr();
  after(kSecond, halted);
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(log, '\n'), 300);
  EXPECT_THAT(log, HasSubstr("alert at 10:00:02: S2999 HALTED"));
}

DW_TEST_ON(Alerting, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
