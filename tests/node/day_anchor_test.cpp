// The instants of a packet's later stamps, given its first.
#include <gmock/gmock.h>

#include "common/base/time_text.hpp"
#include "node/sequence/time/session_clock.hpp"

namespace depthwall::test {
namespace {

Nanos instant(const std::string& text) { return parse_time(text, "test").first_from(0); }

SessionClock clock_through(const std::vector<std::string>& times) {
  SessionClock clock;
  for (const std::string& time : times) {
    const Stamp stamp{new_york_time_of_day(instant(time))};
    clock.has_begun() ? clock.follow(stamp, instant(time))
                      : clock.begin(stamp, instant(time), {DateEvidence::Arrival::kIfItAgrees});
  }
  return clock;
}

void expect_placed(u32 anchor, const std::vector<std::string>& times) {
  for (const std::string& time : times)
    EXPECT_EQ(format_instant(DayAnchor(anchor).instant_of(new_york_time_of_day(instant(time)))), time);
}

TEST(DayAnchor, APacketMaySpanAWholeOvernightSession) {
  expect_placed(clock_through({"2026-03-07 21:00"}).anchor(),
                {"2026-03-07 23:00:00", "2026-03-08 01:59:59", "2026-03-08 03:00:00", "2026-03-08 20:00:00"});
  expect_placed(clock_through({"2026-07-14 20:00"}).anchor(), {"2026-07-14 19:59:59", "2026-07-15 01:00:00"});
}

TEST(DayAnchor, APacketMaySpanEitherChangeOfTheClock) {
  expect_placed(clock_through({"2026-03-08 01:59:59"}).anchor(), {"2026-03-08 01:59:59", "2026-03-08 03:00:00"});
  expect_placed(clock_through({"2026-11-01 01:59:59 EDT"}).anchor(),
                {"2026-11-01 01:59:59 EDT", "2026-11-01 01:00:00 EST", "2026-11-01 02:00:00"});
  expect_placed(clock_through({"2026-11-01 01:59:59 EDT", "2026-11-01 01:45 EST"}).anchor(),
                {"2026-11-01 01:45:00 EST", "2026-11-01 02:00:00"});
}

TEST(DayAnchor, ASnapshotLateInAnOvernightSessionKeepsItsEve) {
  for (const std::string now : {"2026-07-15 19:30", "2026-07-15 20:45"}) {
    expect_placed(clock_through({"2026-07-14 21:00", now}).snapshot_anchor(instant(now)),
                  {"2026-07-14 21:00:00", "2026-07-15 19:29:00"});
  }
}

TEST(DayAnchor, ARepairOfADayAgoIsNotPutInTheFuture) {
  SessionClock clock = clock_through({"2026-10-31 21:00"});
  clock.follow({new_york_time_of_day(instant("2026-10-31 21:00:01"))}, instant("2026-11-01 20:00:01"));
  EXPECT_EQ(format_instant(clock.latest()), "2026-10-31 21:00:01");
}

}  // namespace
}  // namespace depthwall::test
