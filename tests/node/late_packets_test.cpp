// ITCH stamps only the time of day, so a node dates a packet by when it came, however much later it reads it.
#include "common/base/time_text.hpp"
#include "tests/support/dated_captures.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

class LatePackets : public testing::Test {
 protected:
  // It adds a share, stamped with that time.
  Bytes packet(u64 sequence, const std::string& time) {
    itch.time = new_york_time_of_day(instant(time));
    return mold_packet(sequence, Messages{itch.add(sequence, 'B', 1, 5000)}, "DAY1");
  }

  void arrive(u64 sequence, const std::string& time) {
    script.emplace_back(kLineA, packet(sequence, time), 0, instant(time));
  }

  void read_at(const std::string& time) {
    lines->unix_time = instant(time);
    for (const Nanos end = now + 5 * kMillisecond; now < end; now += kMillisecond) {
      while (ingest.step(now) > 0) {
      }
    }
  }

  Itch itch;
  Nanos now = kHour;
  Script script;
  ScriptedServer server;
  ScriptedLines* lines = new ScriptedLines(script);
  Ingest ingest{std::unique_ptr<ScriptedLines>(lines),
                {},
                small_engine(),
                nullptr,
                {.window = {.wait = kMillisecond}, .rerequest = server.dial()}};
};

TEST_F(LatePackets, ASocketsBacklogIsOfTheDayOnWhichItCame) {
  arrive(1, "2026-07-17 19:58");
  read_at("2026-07-17 19:58");
  arrive(2, "2026-07-17 19:59");
  read_at("2026-07-19 20:05");
  EXPECT_EQ(format_instant(ingest.event_time()), "2026-07-17 19:59:00");
}

TEST_F(LatePackets, TheFirstOfABacklogDatesTheSession) {
  arrive(1, "2026-07-17 10:00");
  read_at("2026-07-17 15:00");
  EXPECT_EQ(format_date(ingest.clock().date()), "2026-07-17");
}

TEST_F(LatePackets, ARepairIsNoLaterThanThePacketThatShowedItsGap) {
  arrive(1, "2026-07-17 19:57");
  arrive(3, "2026-07-17 19:59");
  read_at("2026-07-17 19:59");
  server.replies = {packet(2, "2026-07-17 19:58")};
  read_at("2026-07-19 20:05");
  EXPECT_EQ(format_instant(static_cast<Nanos>(ingest.totals().event_time)), "2026-07-17 19:59:00");
}

}  // namespace
}  // namespace depthwall::test
