// A node's archive, read back and reloaded. Books that are called right must be those of a node that lost nothing.
#include <gmock/gmock.h>

#include "feeds/own_packets.hpp"
#include "node/archive/frames.hpp"
#include "node/capture/open_capture.hpp"
#include "node/capture/replayer.hpp"
#include "tests/support/archived_days.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/messages.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Books = decltype(books_of(std::declval<Engine&>()));

struct Reading {
  Books books;
  std::vector<std::string> suspicions;
  std::string notice;
};

Reading read_back(const std::string& path, std::optional<Nanos> at = {}) {
  EngineConfig config = engine_for_archives();
  if (at) config.until = kNever;
  Ingest ingest(open_capture(path, {}, kFlatOut), {}, config);
  if (at) ingest.stop_at(parse_time(format_instant(*at), "--at"));
  std::optional<Books> books;
  const Ingest::Handlers handlers{.on_session_end = [&](const SessionVerdict& /*verdict*/) {
    if (ingest.has_passed_asked_time() && !books) books = books_of(ingest.engine());
  }};
  while (ingest.step(steady_now(), handlers) > 0 || !ingest.finished()) {
  }
  return {books ? *books : books_of(ingest.engine()), ingest.suspicions(), ingest.source().notice()};
}

sim::Faults loss_and_outages(double loss_percent) {
  return {.loss_percent = loss_percent,
          .duplicate_percent = 2,
          .reorder_percent = 2,
          .outage = 300 * kMillisecond,
          .outage_period = 3 * kSecond};
}

class Archives : public testing::TestWithParam<Feed> {
 protected:
  struct Moment {
    u32 day;
    Nanos time;
    Books books;
  };

  // A late join, a kill and a rollover.
  static std::vector<Moment> live_through(ArchivedDays& days) {
    std::vector<Moment> moments;
    days.run_until(0, 900 * kMillisecond);
    days.start_node();
    for (const u32 day : {0, 1}) {
      for (Nanos time = 2300 * kMillisecond; time < ArchivedDays::kLength - kSecond; time += 1100 * kMillisecond) {
        if (day == 0 && time == 8900 * kMillisecond) {
          days.kill_node(0);
          days.run_until(0, time - 500 * kMillisecond);
          days.start_node();
        }
        days.run_until(day, time);
        moments.push_back({day, days.now, books_of(days.sound->engine())});
      }
      days.run_until(day, ArchivedDays::kLength + 1500 * kMillisecond);
      closes.at(day) = {books_of(days.node->engine()), days.node->suspicions()};
    }
    days.node.reset();
    return moments;
  }

  // Returns how many were called right.
  static int check(const ArchivedDays& days, const std::vector<Moment>& moments) {
    int right = 0;
    for (const Moment& moment : moments) {
      const Reading reading = read_back(days.path_of(moment.day), moment.time);
      // A snapshot counts from a second after it came, and the lines must be heard a second after the time.
      const auto trouble = days.troubled_at.lower_bound(moment.time - 1100 * kMillisecond);
      const bool is_calm = trouble == days.troubled_at.end() || *trouble > moment.time + 1700 * kMillisecond;
      EXPECT_TRUE(reading.suspicions.empty() || !is_calm) << "at " << format_instant(moment.time);
      if (!reading.suspicions.empty()) continue;
      EXPECT_TRUE(reading.books == moment.books) << "at " << format_instant(moment.time);
      ++right;
    }
    for (const u32 day : {0, 1}) {
      const Reading reading = read_back(days.path_of(day));
      EXPECT_TRUE(reading.books == closes.at(day).books) << "day " << day;
      EXPECT_EQ(reading.suspicions, closes.at(day).suspicions) << "day " << day;
    }
    return right;
  }

  static inline std::array<Reading, 2> closes;  // The node's own.
};

TEST_P(Archives, RepairedDaysReadBackAtEveryMoment) {
  ArchivedDays days(GetParam(), loss_and_outages(10), {true, true});
  days.recording.compresses = static_cast<u8>(GetParam()) % 2 == 1;
  const std::vector<Moment> moments = live_through(days);
  EXPECT_THAT(closes[0].suspicions, IsEmpty());
  EXPECT_GE(moments.size(), 20);
  EXPECT_EQ(check(days, moments), moments.size());
  EXPECT_THAT(read_back(days.path_of(0)).notice, HasSubstr("cut"));
  EXPECT_EQ(archive::recordings_in(days.recording.path, "X").size(), 2);
}

TEST_P(Archives, DaysRebuiltFromSnapshotsReadBackOrAreMarked) {
  ArchivedDays days(GetParam(), loss_and_outages(0), {false, true});
  const std::vector<Moment> moments = live_through(days);
  EXPECT_THAT(closes[1].suspicions, IsEmpty());
  EXPECT_GT(check(days, moments), 0);
}

TEST_P(Archives, GapsThatTheNodeGaveUpStayGaps) {
  ArchivedDays days(GetParam(), loss_and_outages(3), {false, false});
  const std::vector<Moment> moments = live_through(days);
  EXPECT_THAT(closes[0].suspicions, testing::Contains(HasSubstr("mid-session")));
  EXPECT_LT(check(days, moments), moments.size() / 2);
}

TEST_P(Archives, ATimeBeforeALateJoinIsNotAnsweredByItsSnapshot) {
  ArchivedDays days(GetParam(), {}, {false, true});
  days.run_until(0, 2 * kSecond);
  const Books early = books_of(days.sound->engine());
  const Nanos then = days.now;
  days.run_until(0, 5 * kSecond);
  days.start_node();
  days.run_until(0, 9 * kSecond);
  days.node.reset();
  const Reading reading = read_back(days.path_of(0), then);
  // IEX replays the day instead.
  EXPECT_EQ(reading.suspicions.empty(), traits_of(GetParam()).snapshots == SnapshotService::kGapFill);
  EXPECT_TRUE(!reading.suspicions.empty() || reading.books == early);
}

TEST_P(Archives, ARestartedNodeAsksOnlyForWhatItMissed) {
  ArchivedDays days(GetParam(), {}, {true, true});
  days.start_node();
  days.run_until(0, 8 * kSecond);
  days.kill_node(0);
  days.network.is_connected = false;
  days.start_node();
  days.run_until(0, 9 * kSecond);
  EXPECT_GT(days.node->totals().messages, 7 * ArchivedDays::kRate);
  EXPECT_EQ(days.node->state(days.now), State::kStale) << "the lines have not been heard";

  days.network.is_connected = true;
  days.run_until(0, 11 * kSecond);
  EXPECT_EQ(days.node->state(days.now), State::kLive);
  EXPECT_TRUE(books_of(days.node->engine()) == books_of(days.sound->engine()));
  EXPECT_EQ(days.node->totals().messages, days.sound->totals().messages);
  EXPECT_FALSE(days.node->has_skipped_messages());
  EXPECT_EQ(days.node->recovery_counters().snapshots, 0);
  EXPECT_THAT(days.node->sequencer().counters().wins[kRepair],
              testing::AllOf(testing::Gt(0), testing::Lt(2 * ArchivedDays::kRate)));
}

TEST_P(Archives, WhatANewSessionSentWhileItsNodeWasDownIsNoLinesLoss) {
  ArchivedDays days(GetParam(), {}, {true, true});
  days.start_node();
  days.run_until(0, ArchivedDays::kLength + kSecond);
  days.node.reset();
  days.run_until(1, 3 * kSecond);
  days.start_node();
  days.run_until(1, 9 * kSecond);
  EXPECT_EQ(days.node->sequencer().counters().sessions, 2);
  EXPECT_TRUE(books_of(days.node->engine()) == books_of(days.sound->engine()));
  for (const Line line : {kLineA, kLineB}) EXPECT_EQ(days.node->sequencer().lost_on(line), 0);
}

INSTANTIATE_TEST_SUITE_P(On, Archives, testing::ValuesIn(kFeeds),
                         [](const auto& test) { return test_name(test.param); });

TEST(LongGapFills, AreSplitIntoPacketsThatFitAFrame) {
  Messages messages;
  for (u64 price = 1; price <= 2047; ++price) messages.push_back(Deep().level(kBid, 1, price));
  const Bytes segment = iex_packet(7, messages, iex_protocol(Feed::kIexDeep), 77);
  ASSERT_GT(segment.size(), 65'507) << "the most that a datagram holds";
  Bytes blocks;
  u64 next = 7;
  for (const Bytes& part : split_long_packet(Feed::kIexDeep, segment)) {
    const PacketHeader header = read_header(Feed::kIexDeep, part).value_or(PacketHeader{});
    EXPECT_LE(part.size(), 1472);
    EXPECT_TRUE(is_well_formed(Feed::kIexDeep, part, header));
    EXPECT_EQ(std::exchange(next, next + header.count), header.sequence);
    blocks.insert(blocks.end(), part.begin() + kIexHeaderBytes, part.end());
  }
  EXPECT_TRUE(std::ranges::equal(blocks, ByteView(segment).subspan(kIexHeaderBytes)));
}

TEST(Replays, OfAnArchiveSendItsRepairsAsTheLinesOwn) {
  ArchivedDays days(Feed::kPillar, {.loss_percent = 30}, {true, false});
  days.start_node();
  days.run_until(0, 3 * kSecond);
  ASSERT_GT(days.node->sequencer().counters().wins[kRepair], 10);
  days.node.reset();
  u64 resent = 0;
  Replayer replayer(open_capture(days.path_of(0), {}, kFlatOut), 1, [&](ByteView packet, u32 /*address*/) {
    resent += read_header(Feed::kPillar, packet).value_or(PacketHeader{}).is_resent ? 1 : 0;
  });
  while (!replayer.finished()) replayer.step(steady_now());
  EXPECT_GT(replayer.messages_sent(), 2 * ArchivedDays::kRate);
  EXPECT_EQ(resent, 0);
}

TEST(DarkChannel, IsMissedInTheArchiveAsOnTheNode) {
  ArchivedDays days(Feed::kPitch, {}, {true, true});
  days.network.dark_channel = 1;
  days.start_node();
  days.run_until(0, 3 * kSecond);
  const std::vector<std::string> suspicions = days.node->suspicions();
  days.node.reset();
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("nothing has come on 1 of")));
  EXPECT_EQ(read_back(days.path_of(0)).suspicions, suspicions);
}

class OneArchive : public testing::Test {
 protected:
  void record_until(u32 day, Nanos time) {
    days.start_node();
    days.run_until(day, time);
    days.node.reset();
  }

  ArchivedDays days{Feed::kItch, {}, {true, false}};
};

TEST_F(OneArchive, ItsEndSaysWhetherItWasClosed) {
  days.start_node();
  days.run_until(0, 3 * kSecond);
  while (!std::filesystem::exists(days.path_of(0)) || std::filesystem::file_size(days.path_of(0)) < 10'000) {
  }
  const Reading open = read_back(days.path_of(0));
  EXPECT_THAT(open.suspicions, IsEmpty());
  EXPECT_THAT(open.notice, HasSubstr("still being recorded"));
  days.node.reset();
  EXPECT_THAT(read_back(days.path_of(0)).suspicions, IsEmpty());

  // On any frame's end, it would be a whole capture.
  const std::string whole = read_text(days.path_of(0));
  std::size_t end = 24;
  while (end < whole.size() / 2)
    end += archive::first_record({reinterpret_cast<const u8*>(&whole[end]), whole.size() - end}).bytes;
  EXPECT_THAT(read_back(days.folder.write("cut.pcap", whole.substr(0, end))).suspicions,
              ElementsAre(HasSubstr("the recording was cut at")));
}

TEST_F(OneArchive, ADamagedByteNeverReachesABook) {
  days.network.has_line_b = false;
  record_until(0, 3 * kSecond);
  const std::string whole = read_text(days.path_of(0));
  const Books right = read_back(days.path_of(0)).books;
  int marked = 0;
  for (std::size_t at = 1000; at < whole.size(); at += whole.size() / 40) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    const Reading reading = read_back(days.folder.write("damaged.pcap", damaged));
    EXPECT_TRUE(!reading.suspicions.empty() || reading.books == right) << "at byte " << at;
    marked += reading.suspicions.empty() ? 0 : 1;
  }
  EXPECT_GT(marked, 10);
}

TEST_F(OneArchive, InOneFileEachSessionBeginsAPartAndTheFirstStandsForAll) {
  days.recording.path = days.folder.path("day.pcap");
  days.start_node();
  days.run_until(0, 5 * kSecond);
  const Books early = books_of(days.sound->engine());
  const Nanos then = days.now;
  days.run_until(1, 2 * kSecond);
  days.node.reset();
  EXPECT_THAT(archive::parts_after(days.recording.path), ElementsAre(days.folder.path("day.0001.pcap")));
  for (const char* name : {"day.pcap", "day.0001.pcap"}) {
    const Reading reading = read_back(days.folder.path(name));
    EXPECT_THAT(reading.suspicions, IsEmpty());
    EXPECT_TRUE(reading.books == books_of(days.sound->engine())) << name;
  }
  EXPECT_TRUE(read_back(days.recording.path, then).books == early);
}

TEST_F(OneArchive, WithoutAReloadTheBooksStartOver) {
  record_until(0, 3 * kSecond);
  days.recording.skips_reload = true;
  days.start_node();
  days.run_until(0, 4 * kSecond);
  EXPECT_GT(days.node->sequencer().counters().wins[kRepair], 2 * ArchivedDays::kRate);
  days.node.reset();
  const Reading reading = read_back(days.path_of(0));
  EXPECT_THAT(reading.suspicions, IsEmpty());
  EXPECT_TRUE(reading.books == books_of(days.sound->engine()));
}

TEST_F(OneArchive, OnlyItsOwnOldRecordingsAreDeletedAndOnlyWhenAsked) {
  namespace fs = std::filesystem;
  record_until(1, kSecond);
  const std::string foreign = days.folder.write("archive/X-2020-01-02.pcap", "not a recording");
  for (const std::string& path : {days.path_of(0), foreign})
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::days(3));
  record_until(1, 2 * kSecond);
  days.recording.keep_days = 4;
  record_until(1, 3 * kSecond);
  EXPECT_TRUE(fs::exists(days.path_of(0)));

  const std::string first_day = read_text(days.path_of(0));
  days.recording.keep_days = 3;
  record_until(1, 4 * kSecond);
  EXPECT_FALSE(fs::exists(days.path_of(0)));

  std::ofstream(days.path_of(0)) << first_day;
  fs::last_write_time(days.path_of(0), fs::file_time_type::clock::now() - std::chrono::days(1));
  days.recording.keep_gigabytes = 1e-9;
  record_until(1, 5 * kSecond);
  EXPECT_FALSE(fs::exists(days.path_of(0)));
  EXPECT_TRUE(fs::exists(foreign));
  EXPECT_THAT(read_back(days.path_of(1)).suspicions, IsEmpty());
}

TEST_F(OneArchive, ASecondWriterIsRefused) {
  days.start_node();
  const std::unique_ptr<Ingest> first = std::move(days.node);
  LinesConfig lines{.venue = "X"};
  Metrics metrics;
  EXPECT_THAT([&] { archive::open_archived_lines(lines, {}, days.recording, {}, metrics); },
              testing::ThrowsMessage<Failure>(HasSubstr("another process is recording")));
}

}  // namespace
}  // namespace depthwall::test
