// Files of ITCH messages: their framings, versions, days and dates.
#include "common/market/market_text.hpp"
#include "node/capture/file_date.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/read_capture.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Bytes event(char code, Nanos time = 3 * kHour) { return Itch{.time = time}.start('S').letter(code); }

// A start of day, and orders of one share.
Messages day(u64 orders, const std::string& stock = "ABC") {
  Messages messages{event('O'), Itch{.stock = stock}.directory()};
  for (u64 id = 1; id <= orders; ++id) messages.push_back(Itch{.stock = stock}.add(id, 'B', 1, 5000));
  return messages;
}

Messages as_version_5_2(const Messages& messages) {
  Messages newer;
  for (const Bytes& message : messages) {
    const bool gains_flag = message[0] == 'R' || message[0] == 'F' || message[0] == 'U';
    newer.push_back(Fields().big(1, 2).raw(message).text(gains_flag ? "N" : ""));
  }
  return newer;
}

Bytes with_zero_lengths(std::span<const Bytes> messages) {
  Fields file;
  for (const Bytes& message : messages) file.big(2, 0).raw(message);
  return file;
}

Bytes operator+(const Bytes& one, const Bytes& other) { return Fields().raw(one).raw(other); }

constexpr std::array<Bytes (*)(std::span<const Bytes>), 4> kFramings{
    binary_file, with_zero_lengths, joined, [](std::span<const Bytes> messages) { return soup_file(messages); }};

using ItchFiles = ReadsCaptures;

TEST_F(ItchFiles, EveryFramingOfEitherVersionGivesTheSameBook) {
  Messages messages = day(5000);  // More than one step's worth.
  Bytes attributed = Fields().raw(Itch().add(9001, 'B', 7, 5000)).text("MPID");
  attributed[0] = 'F';
  messages.insert(messages.begin() + 5, {attributed, Itch().replace(9001, 9002, 9, 5000)});
  for (const auto& frame : kFramings) {
    for (const Messages& version : {messages, as_version_5_2(messages)}) {
      EXPECT_EQ(read(frame(version)), "ABC5009");
      EXPECT_THAT(notices, IsEmpty());
    }
  }
}

TEST_F(ItchFiles, WithoutLengthsReadingStopsAtAnUnknownTypeOrACut) {
  EXPECT_EQ(read(joined(day(2)) + Bytes(40, '?') + joined(day(3))), "ABC2?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("no length to skip by; reading stopped at byte 123")));
  EXPECT_EQ(read(joined(day(2)) + Bytes(5, 'A')), "ABC2?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("cut short")));
}

TEST_F(ItchFiles, SoupLoginsTellRepeatsGapsAndSessions) {
  const Messages messages = day(8);
  const std::span<const Bytes> all = messages;
  EXPECT_EQ(read(soup_file(all.first(6)) + soup_file(all.subspan(3), 4)), "ABC8");
  EXPECT_EQ(read(soup_file(all.first(6)) + soup_file(all)), "ABC8");
  EXPECT_EQ(read(soup_file(all.first(6)) + soup_file(all.subspan(8), 9)), "ABC6?");
  EXPECT_THAT(suspicions, ElementsAre("a gap: sequences 7 to 8 are missing"));
  EXPECT_EQ(read(soup_file(all.subspan(8), 9)), "ABC2?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("begins mid-session, at sequence 9")));
  EXPECT_EQ(read(soup_file(all.subspan(8), 9) + soup_file(day(3, "XYZ"), 1, "DAY2")), "XYZ3");
}

TEST_F(ItchFiles, ASecondStartOfDayBeginsANewSession) {
  Messages cut = day(5);
  Messages ended = cut;
  ended.push_back(event('C', 20 * kHour));
  for (const auto& frame : kFramings) {
    for (const Messages& first : {cut, ended, Messages(cut.begin() + 3, cut.end()), as_version_5_2(cut)}) {
      const Bytes second = frame(day(3, "XYZ"));
      EXPECT_EQ(read(frame(first) + second), "XYZ3");
      EXPECT_THAT(notices, ElementsAre(HasSubstr("2 sessions")));
    }
    EXPECT_EQ(read(frame(ended) + Bytes(4) + frame(day(3, "XYZ"))), "XYZ3");
    EXPECT_EQ(read(gzip(frame(cut)) + gzip(frame(day(3, "XYZ")))), "XYZ3");
  }
}

TEST_F(ItchFiles, ASecondDayWithoutItsStartIsSuspect) {
  const auto bid = [](u64 id, Nanos time) { return Itch{.time = time}.add(id, 'B', 1, 5000); };
  const Messages cut{event('O'), bid(1, 10 * kHour), bid(2, 15 * kHour)};
  const Messages ended{event('O'), bid(1, 10 * kHour), bid(2, 15 * kHour), event('C', 20 * kHour + 5 * kMinute)};
  const Messages from_directory{Itch{.time = 3 * kHour}.directory(), event('S', 4 * kHour), bid(3, 10 * kHour)};
  const Messages from_morning{bid(3, 9 * kHour), Itch{.time = 9 * kHour}.status('T')};
  for (const Messages& first : {cut, ended}) {
    for (const Messages& second : {from_directory, from_morning}) {
      EXPECT_EQ(read(binary_file(first) + binary_file(second)), "ABC3?");
      EXPECT_THAT(suspicions, testing::Contains(HasSubstr("as if a second day began")));
    }
  }
  EXPECT_EQ(read(binary_file(ended) + binary_file(Messages{bid(3, 21 * kHour), bid(4, 22 * kHour)})), "ABC4?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("messages follow the day's last, at sequence 4")));
  const Itch early{.time = 9 * kHour};
  EXPECT_EQ(read(binary_file(cut) + binary_file(Messages{early.broken(1), early.broken(2), bid(3, 16 * kHour)})),
            "ABC3");
}

TEST_F(ItchFiles, DaysAreKeptApartInAFileThatIsReadOnSeveralThreads) {
  EXPECT_EQ(read(binary_file(day(20'000)) + binary_file(day(9000)) + binary_file(day(7000, "XYZ"))), "XYZ7000");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("3 sessions")));
}

TEST_F(ItchFiles, ADirectoryMayComeBeforeTheStartOfItsDay) {
  Messages messages = day(2);
  std::swap(messages[0], messages[1]);
  EXPECT_EQ(read(binary_file(messages)), "ABC2");
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(ItchFiles, ANightSessionGoesOnPastMidnight) {
  Messages night{event('O', 20 * kHour + 30 * kMinute)};
  for (const Nanos hour : {21, 23, 1, 3, 19}) night.push_back(Itch{.time = hour * kHour}.add(hour, 'B', 1, 5000));
  for (const auto& frame : kFramings) {
    for (const Messages& version : {night, as_version_5_2(night)}) {
      EXPECT_EQ(read(frame(version), {}, "2026-12-08.itch"), "ABC5");
      EXPECT_EQ(format_instant(span.first), "2026-12-07 20:30:00");
      EXPECT_EQ(format_instant(span.last), "2026-12-08 19:00:00");
    }
  }
}

TEST_F(ItchFiles, AReplayKeepsItsPacePastMidnight) {
  const Messages night{Itch{.time = kDay - kSecond}.add(1, 'B', 1, 1), Itch{.time = kSecond}.add(2, 'B', 1, 1)};
  Ingest ingest(open_capture(folder.write("night", binary_file(night)), {}, 1), {}, small_engine());
  for (const auto& [now, sequence] : {std::pair<Nanos, u64>{0, 1}, {2 * kSecond - 1, 1}, {2 * kSecond, 2}}) {
    while (ingest.step(now) > 0) {
    }
    EXPECT_EQ(ingest.totals().sequence, sequence);
  }
}

TEST_F(ItchFiles, TheDateIsTheContentsElseTheFlagsElseTheNames) {
  const Bytes packet = mold_packet(1, Messages{Itch().add(1, 'B', 1, 1)});
  TimedPcap dated;
  dated.add(packet);
  const CaptureChoice flag{.date = parse_date("2020-01-02", "")};
  read(dated, flag, "20191230.pcap");
  EXPECT_EQ(format_date(date), "2026-07-13");
  for (const Bytes& undated : {binary_file(day(1)), pcap({ethernet(udp(packet))})}) {
    read(undated, flag, "20191230");
    EXPECT_EQ(format_date(date), "2020-01-02");
    read(undated, {}, "20191230");
    EXPECT_EQ(format_date(date), "2019-12-30");
    read(undated);
    EXPECT_EQ(date, kNoDate);
  }
}

TEST(DateInName, IsFoundInEachFormAndInNothingElse) {
  for (const char* name : {"open-2019-12-30.itch", "20191230.pcap.gz", "data_feeds_20191230_20191230_IEXTP1_DEEP1.0",
                           "12302019.NASDAQ_ITCH50.gz", "2001-01-01/S123019-v50.txt.gz", "tap20191230093000.pcap"})
    EXPECT_EQ(format_date(date_in_name(name)), "2019-12-30") << name;
  for (const char* name : {"-", "2019-12-30/day.itch", "20191330.itch", "120191230", "123019.itch", "BATS123019"})
    EXPECT_EQ(date_in_name(name), kNoDate) << name;
}

}  // namespace
}  // namespace depthwall::test
