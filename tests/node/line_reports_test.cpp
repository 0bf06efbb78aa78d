// What a node's log and metrics, and a command that reads a capture, say of gaps and strays.
#include <fmt/core.h>

#include "node/capture/open_capture.hpp"
#include "node/capture/pcap_writer.hpp"
#include "node/local_venue.hpp"
#include "tests/support/files.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class LineReports : public testing::TestWithParam<Feed>, public VenueListener {
 protected:
  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) final {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos /*received*/,
                 Nanos /*now*/) final {}

  // What it logs meanwhile.
  std::string run_for(Nanos span) {
    testing::internal::CaptureStderr();
    for (const Nanos end = now + span; now < end; now += 50 * kMillisecond) {
      while (venue.step(*this, now) > 0) {
      }
    }
    return testing::internal::GetCapturedStderr();
  }

  // The series must exist.
  u64 of_line_b(const std::string& series) {
    u64 value = UINT64_MAX;
    metrics.for_each([&](const std::string& name, const Metrics::Family& family) {
      if (name.ends_with(series)) value = family.meters.at({{"line", "b"}, {"venue", "X"}}).value();
    });
    return value;
  }

  LinesRig ours{{}, GetParam()};  // For their packets, as is the next.
  LinesRig theirs{{}, GetParam()};
  Nanos now = kHour;
  Script script;
  Metrics metrics;
  LocalVenue venue{"X", std::make_unique<ScriptedLines>(script, GetParam(), 2), {}, small_engine(), metrics};
};

TEST_P(LineReports, EachOfFifteenGapsIsLogged) {
  std::string log;
  for (u64 first = 1; first <= 151; first += 10) {
    for (const u64 id : {first, first + 1}) script.emplace_back(kLineA, ours.packet(id, id));
    log += run_for(200 * kMillisecond);
  }
  log += run_for(kSecond);
  for (u64 first = 3; first < 151; first += 10) {
    const std::string range = fmt::format(" {} to {}", first, first + 7);
    EXPECT_THAT(log, HasSubstr(range));
    EXPECT_THAT(venue.ingest().suspicions(), Contains(HasSubstr(range)));
  }
}

TEST_P(LineReports, AStormOfGapsTakesOneLineThatCountsThemAll) {
  for (u64 id = 1; id <= 2001; id += 2) script.emplace_back(kLineA, ours.packet(id, id));
  run_for(100 * kMillisecond);
  const std::string log = run_for(2 * kSecond);
  EXPECT_THAT(log, HasSubstr("lost 1000 messages in 1000 gaps: sequences 2 to 2, 4 to 4, "));
  EXPECT_THAT(log, HasSubstr("and 968 more between 66 and 2000"));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1);
}

TEST_P(LineReports, AWrongLineIsNamedInTheLogAndByAMetric) {
  EXPECT_EQ(std::pair(of_line_b("line_wrong"), of_line_b("packets_foreign_total")), std::pair(0UL, 0UL));
  theirs.itch.time += kMinute;
  std::string log;
  for (u64 first = 1; first < 20; first += 2) {
    script.emplace_back(kLineA, ours.packet(first, first + 1));
    log += run_for(kSecond / 4);
    script.emplace_back(kLineB, theirs.packet(first, first + 1, "OTHER"));
  }
  log += run_for(kSecond / 4);
  EXPECT_THAT(log, HasSubstr("line B carries another feed"));
  EXPECT_THAT(log, HasSubstr("line B: foreign packets"));
  EXPECT_EQ(std::pair(of_line_b("line_wrong"), of_line_b("packets_foreign_total")), std::pair(1UL, 10UL));
  EXPECT_EQ(venue.image().info.state, State::kLive);
}

TEST_P(LineReports, MalformedPacketsAreLoggedOnceTheyAreMostOfALine) {
  for (u64 id = 1; id <= 100; ++id) {
    script.emplace_back(kLineA, ours.packet(id, id));
    if (id % 10 == 0) script.emplace_back(kLineA, Bytes(5));
  }
  EXPECT_THAT(run_for(kSecond / 2), testing::Not(HasSubstr("another feed")));
  for (int n = 0; n < 100; ++n) script.emplace_back(kLineB, Bytes(5));
  EXPECT_THAT(run_for(kSecond / 2), HasSubstr("100 datagrams are not"));
}

TEST(NodesClock, IsNotStoppedByOneStampFarAhead) {
  struct Deaf : VenueListener {
    void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) final {}
    void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos /*received*/,
                   Nanos /*now*/) final {}
  } listener;
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep}) {
    Script script;
    Metrics metrics;
    auto owned = std::make_unique<ScriptedLines>(script, feed);
    ScriptedLines& lines = *owned;
    LocalVenue venue{"X", std::move(owned), {}, small_engine(), metrics};
    for (u32 n = 1; n <= 6; ++n) {
      lines.unix_time = Deep().unix_time + n * kSecond;
      const Nanos stamp = lines.unix_time + (n == 3 ? kHour : 0);
      const Messages itch{Itch{.time = new_york_time_of_day(stamp)}.add(n, 'B', 1, 1)};
      const Messages deep{Deep{.unix_time = stamp}.level(kBid, n, 1)};
      script.emplace_back(kLineA,
                          feed == Feed::kItch ? mold_packet(n, itch) : iex_packet(n, deep, 0x8004, 1'150'000'000));
      while (venue.step(listener, n * kSecond) > 0) {
      }
      EXPECT_EQ(venue.image().info.time, lines.unix_time - (n == 3 ? kSecond : 0)) << n;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Of, LineReports, testing::ValuesIn(kFeeds),
                         [](const auto& test) { return test_name(test.param); });

class StraysInCaptures : public testing::TestWithParam<Feed> {
 protected:
  StraysInCaptures() {
    theirs.itch.time += kMinute;
    if (GetParam() == Feed::kPillar) add(pillar_packet(1, Messages{Pillar::reset()}, 12));
    add_ours(GetParam() == Feed::kPillar ? 2 : 1, 40);
  }

  void add(const Bytes& packet) {
    Bytes header(kRecordHeaderBytes);
    write_record_header(header.data(), packet.size(), time += kMicrosecond, {}, {0xE9FC0001, 1});
    file.raw(header).raw(packet);
  }

  void add_ours(u64 first, u64 last) {
    for (u64 id = first; id <= last; ++id) add(ours.packet(id, id));
  }

  // The last sequence applied.
  u64 read() {
    const auto header = pcap_file_header(65535);
    Ingest ingest(
        open_capture(folder.write("day", Fields().raw({header.begin(), header.end()}).raw(file)), {}, kFlatOut), {},
        small_engine());
    while (!ingest.finished()) ingest.step(0);
    suspicions = ingest.suspicions();
    notices = ingest.notices();
    return ingest.totals().sequence;
  }

  LinesRig ours{{}, GetParam()};
  LinesRig theirs{{}, GetParam()};
  TempFolder folder;
  Fields file;
  Nanos time = Pillar::kTenOClock * kSecond;
  std::vector<std::string> suspicions;
  std::vector<std::string> notices;
};

TEST_P(StraysInCaptures, AreSaidAndLeaveTheBooksWhole) {
  add(theirs.packet(1, 3, "OTHER"));
  add_ours(41, 50);
  add(ours.packet(4'000'000'000, 3'999'999'999));
  add_ours(51, 60);
  add(ours.packet(500, 499));
  add_ours(61, 70);
  EXPECT_EQ(read(), 70);
  EXPECT_THAT(suspicions, IsEmpty());
  EXPECT_THAT(notices, Contains(HasSubstr("line A: foreign packets")));
}

TEST_P(StraysInCaptures, ASessionThatRunsToTheEndOfTheFileIsTheNext) {
  for (const u64 first : {1, 4, 7}) add(theirs.packet(first, first + 2, "OTHER"));
  EXPECT_EQ(read(), 9);
  EXPECT_THAT(suspicions, IsEmpty());
}

TEST_P(StraysInCaptures, OneFirstPacketAtTheVeryEndLeavesTheBooksSuspect) {
  add(theirs.packet(1, 3, "OTHER"));
  EXPECT_EQ(read(), 40);
  EXPECT_THAT(suspicions, Contains(HasSubstr("may be strays")));
}

TEST_P(StraysInCaptures, OneFirstPacketAfterASilenceIsTheNextSession) {
  time += kMinute;
  add(theirs.packet(1, 3, "OTHER"));
  EXPECT_EQ(read(), 3);
  EXPECT_THAT(suspicions, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Of, StraysInCaptures, testing::ValuesIn(kFeeds),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace depthwall::test
