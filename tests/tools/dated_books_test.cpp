// `book --at` across midnight, restarts and days, and what it says of a time that its input does not cover.
#include <nlohmann/json.hpp>

#include "tests/support/dated_captures.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class DatedBooks : public OnBackend {
 protected:
  [[nodiscard]] Outcome book(const Bytes& file, const Words& flags, const std::string& name = "day") const {
    return run(Words{"book", folder.write(name, file), "--backend", GetParam(), "--max-orders", "1000"} + flags);
  }

  // The size of each level, best first, and the exit code.
  [[nodiscard]] std::string sizes_at(const Bytes& file, const std::string& time) const {
    const Outcome outcome = book(file, {"--at", time, "--format", "json"});
    std::string sizes;
    for (const auto& level : nlohmann::json::parse(outcome.out.empty() ? "[]" : outcome.out))
      sizes += level["shares"].dump() + " ";
    return sizes + "exit " + std::to_string(outcome.code);
  }

  TempFolder folder;
};

TEST_P(DatedBooks, AnOvernightSessionCrossesMidnight) {
  DatedCapture day;
  day.event("2026-12-14 20:55", 'O').bid("2026-12-14 21:00", 1, 30).bid("2026-12-15 01:00", 2, 20);
  day.bid("2026-12-15 03:00", 3, 10);
  EXPECT_EQ(sizes_at(day, "22:00"), "1 exit 0");
  EXPECT_EQ(sizes_at(day, "02:00"), "1 2 exit 0");
  EXPECT_EQ(sizes_at(day, "2026-12-15T00:59:59.999999999"), "1 exit 0");
  EXPECT_EQ(sizes_at(day, "2026-12-15 22:00"), "1 2 3 exit 3");
  EXPECT_THAT(book(day, {"--at", "22:00"}).out, HasSubstr("2026-12-14 22:00:00 in New York, trading date 2026-12-15"));
}

TEST_P(DatedBooks, TheHourThatComesTwiceMustBeToldApart) {
  DatedCapture day;
  day.event("2026-10-31 21:00", 'O').bid("2026-11-01 01:20 EDT", 1, 30).bid("2026-11-01 01:50 EDT", 2, 20);
  day.bid("2026-11-01 01:10 EST", 3, 10).bid("2026-11-01 03:00", 4, 5);
  EXPECT_EQ(sizes_at(day, "2026-11-01 01:30 EDT"), "1 exit 0");
  EXPECT_EQ(sizes_at(day, "2026-11-01 01:30 EST"), "1 2 3 exit 0");
  const Outcome both = book(day, {"--at", "01:30"});
  EXPECT_EQ(both.code, 2);
  EXPECT_THAT(both.err, AllOf(HasSubstr("01:30:00 EDT"), HasSubstr("01:30:00 EST")));
}

TEST_P(DatedBooks, TheHourThatSpringSkipsTakesNoTime) {
  DatedCapture day;
  day.event("2027-03-13 21:00", 'O').bid("2027-03-14 01:59", 1, 30).bid("2027-03-14 03:01", 2, 20);
  day.bid("2027-03-14 04:00", 3, 10);
  EXPECT_EQ(sizes_at(day, "03:00"), "1 exit 0");
  EXPECT_EQ(sizes_at(day, "03:30"), "1 2 exit 0");
}

TEST_P(DatedBooks, AFeedThatStartsAgainKeepsItsMorning) {
  DatedCapture day;
  day.event("2024-12-23 04:00", 'O').bid("2024-12-23 10:00", 100, 10).heartbeat("2024-12-23 11:00");
  day.session("DAY2").event("2024-12-23 11:30", 'O').bid("2024-12-23 11:31", 7, 12).bid("2024-12-23 13:00", 8, 11);
  EXPECT_EQ(sizes_at(day, "10:30"), "100 exit 0");
  EXPECT_EQ(sizes_at(day, "12:00"), "7 exit 0");
}

TEST_P(DatedBooks, EachOfSeveralDaysStandsApartAndADateChooses) {
  DatedCapture days;
  days.event("2026-12-14 04:00", 'O').bid("2026-12-14 09:00", 1, 10).event("2026-12-14 20:05", 'C');
  days.session("DAY2").event("2026-12-15 04:00", 'O').bid("2026-12-15 09:00", 2, 10).bid("2026-12-15 11:00", 3, 9);
  EXPECT_EQ(sizes_at(days, "2026-12-14 10:00"), "1 exit 0");
  EXPECT_EQ(sizes_at(days, "2026-12-15 10:00"), "2 exit 0");
  EXPECT_EQ(sizes_at(days, "15:00"), "1 exit 0") << "only the first day covers it";
  EXPECT_EQ(sizes_at(days, "2026-12-13 10:00"), "exit 3");
  const Outcome both = book(days, {"--at", "10:00"});
  EXPECT_EQ(both.code, 2);
  EXPECT_THAT(both.err, AllOf(HasSubstr("2026-12-14 10:00"), HasSubstr("2026-12-15 10:00")));
}

TEST_P(DatedBooks, ATimePastTheEndIsSuspectUnlessTheSessionEnded) {
  const Itch open{.time = 9 * kHour + 30 * kMinute};
  Messages day{Itch{.time = 4 * kHour}.start('S').letter('O'), open.add(1, 'B', 100, 5000)};
  const Outcome cut = book(binary_file(day), {"--at", "15:00"});
  EXPECT_EQ(cut.code, 3);
  EXPECT_THAT(cut.err, HasSubstr("09:30:00, the last time that it covers"));
  EXPECT_THAT(cut.out, AllOf(HasSubstr("100"), HasSubstr("(stale)"), HasSubstr("As of 09:30:00")));
  EXPECT_THAT(book(binary_file(day), {}).out, HasSubstr("As of 09:30:00"));
  day.push_back(Itch{.time = 13 * kHour}.start('S').letter('C'));
  EXPECT_EQ(sizes_at(binary_file(day), "15:00"), "100 exit 0");
}

TEST_P(DatedBooks, ADatedTimeNeedsTheFilesDate) {
  const Bytes day = binary_file(Messages{Itch().add(1, 'B', 1, 1), Itch{.time = 11 * kHour}.add(2, 'B', 1, 1)});
  const Words at{"--at", "2019-12-30 10:30"};
  const Outcome undated = book(day, at);
  EXPECT_EQ(undated.code, 2);
  EXPECT_THAT(undated.err, HasSubstr("--date"));
  EXPECT_EQ(book(day, at + Words{"--date", "2019-12-30"}).code, 0);
  EXPECT_EQ(book(day, at + Words{"--date", "2019-12-31"}).code, 3);
}

TEST_P(DatedBooks, EveryFeedCrossesMidnight) {
  const Nanos evening = instant("2026-12-14 23:00");
  const Nanos night = instant("2026-12-15 01:00");
  const auto two_orders = [&](const auto& packet_at) {
    DatedCapture day;
    day.packet(evening, packet_at(evening, 1)).packet(night, packet_at(night, 2));
    EXPECT_EQ(sizes_at(day, "23:30"), "1 exit 0");
    EXPECT_EQ(sizes_at(day, "2026-12-15 00:59"), "1 exit 0");
    EXPECT_THAT(book(day, {}).out, AllOf(HasSubstr("As of 2026-12-15 01:00:00"), HasSubstr("trading date 2026-12-15")));
  };
  two_orders([](Nanos time, u32 n) { return iex_packet(n, Messages{Deep{.unix_time = time}.level(kBid, n, n)}); });
  two_orders([](Nanos time, u32 n) {
    return iex_packet(n, Messages{DeepPlus{{.unix_time = time}}.add(n, 'B', n, n)}, 0x8005);
  });
  two_orders([](Nanos time, u32 n) {
    return pitch_packet(2 * n - 1,
                        Messages{Pitch::time(new_york_time_of_day(time) / kSecond), Pitch().add(n, 'B', n, n)});
  });
  two_orders([](Nanos time, u32 n) {
    const Pillar abc;
    Bytes packet = pillar_packet(3 * n - 2, Messages{abc.mapping(), abc.time(time / kSecond), abc.add(n, 'B', n, n)});
    store_little<4>(&packet[8], time / kSecond);
    return packet;
  });
}

TEST_P(DatedBooks, AnEndThatOrdersFollowCoversNothing) {
  DatedCapture day;
  day.event("2026-12-15 04:00", 'O').bid("2026-12-15 09:30", 1, 10).event("2026-12-15 09:31", 'C');
  EXPECT_EQ(sizes_at(day, "15:00"), "1 exit 0");
  EXPECT_EQ(sizes_at(day.bid("2026-12-15 09:32", 2, 9), "15:00"), "1 2 exit 3");
}

// A day's start and then a bid at each of these times, each larger and lower than the one before.
Messages bids_at(std::initializer_list<const char*> times, const char* start = "04:00") {
  Messages day{Itch{.time = parse_time_of_day(start, "")}.start('S').letter('O')};
  for (const char* time : times) {
    const auto n = static_cast<u32>(day.size());
    day.push_back(Itch{.time = parse_time_of_day(time, "")}.add(n, 'B', n, 100 - n));
  }
  return day;
}

TEST_P(DatedBooks, OneStampThatStepsBackMovesNoLaterMessageToAnotherDay) {
  for (const char* stray : {"15:00", "00:00"})
    EXPECT_EQ(sizes_at(binary_file(bids_at({"10:00", "20:00", stray, "20:01", "20:05"})), "20:02"), "1 2 3 4 exit 0");
  EXPECT_EQ(sizes_at(binary_file(bids_at({"23:00", "21:10", "23:01", "01:00"}, "21:00")), "23:30"), "1 2 3 exit 0");
}

TEST_P(DatedBooks, OneStampFarAheadCoversNothing) {
  for (const char* stray : {"19:00", "23:00"}) {
    const Bytes day = binary_file(bids_at({"09:30", "09:31", stray, "09:32", "09:33"}));
    EXPECT_EQ(sizes_at(day, "15:00"), "1 2 4 5 exit 3");
    EXPECT_THAT(book(day, {}).out, HasSubstr("As of 09:33:00"));
  }
  const Nanos open = instant("2026-12-15 09:30");
  DatedCapture iex;
  for (u32 n = 1; n <= 3; ++n) {
    const Deep abc{.unix_time = open + n * (n == 3 ? kDay : kSecond)};
    iex.packet(open + n * kSecond, iex_packet(n, Messages{abc.level(kBid, n, 100 - n)}, 0x8004, 1'150'000'000));
  }
  EXPECT_EQ(sizes_at(iex, "2026-12-15 15:00"), "1 2 exit 3");
}

// Of any feed, with a bid of `id` shares. A session's first packet has sequence 1, and each has kPacketMessages.
constexpr u32 kPacketMessages = 3;
Bytes bid_packet(Feed feed, u32 number, Nanos time, u32 id) {
  const u64 sequence = number * kPacketMessages + 1;
  const auto offset = static_cast<u32>(time % kSecond);
  if (feed == Feed::kItch) {
    const Itch abc{.time = new_york_time_of_day(time)};
    return mold_packet(sequence, Messages{abc.directory(), abc.status('T'), abc.add(id, 'B', id, 100 - id)});
  }
  if (feed == Feed::kPitch) {
    const Pitch abc{.offset = offset};
    return pitch_packet(sequence, Messages{Pitch::time(new_york_time_of_day(time) / kSecond), abc.status('T'),
                                           abc.add(id, 'B', id, 100 - id)});
  }
  const Pillar abc{.offset = offset};
  return pillar_packet(sequence, Messages{abc.mapping(), abc.time(time / kSecond), abc.add(id, 'B', id, 100 - id)});
}

// Those numbered from `first` up to `end`, a second apart from `start`. Their bids are numbered from `id`.
void add_bids(DatedCapture& file, Feed feed, const std::string& start, u32 first, u32 end, u32 id = 1) {
  for (u32 number = first; number < end; ++number) {
    const Nanos time = instant(start) + number * kSecond;
    file.packet(time, bid_packet(feed, number, time, id + number));
  }
}

constexpr std::array kFeedsOfBids{Feed::kItch, Feed::kPitch, Feed::kPillar};

TEST_P(DatedBooks, OneRecordsTimeFarFromItsNeighboursIsNotBelieved) {
  for (const Feed feed : kFeedsOfBids) {
    for (const u32 stray : {0, 2}) {
      DatedCapture day;
      for (u32 n = 0; n < 4; ++n) {
        const Nanos time = instant("2026-12-15 09:30") + n * kSecond;
        day.packet(time + (n == stray ? kDay : 0), bid_packet(feed, n, time, n + 1));
      }
      EXPECT_EQ(sizes_at(day, "2026-12-15 09:30:02.5"), "1 2 3 exit 0");
      EXPECT_EQ(sizes_at(day, "15:00"), "1 2 3 4 exit 3");
    }
  }
}

TEST_P(DatedBooks, PacketsHeldBehindAGapKeepTheirDay) {
  for (const Feed feed : kFeedsOfBids) {
    DatedCapture days;
    add_bids(days, feed, "2026-12-15 09:30", 0, 3);
    add_bids(days, feed, "2026-12-15 09:30", 4, 5);
    add_bids(days, feed, "2026-12-16 09:30", 0, 5, 11);
    EXPECT_EQ(sizes_at(days, "2026-12-16 09:30:01.5"), "11 12 exit 0");
    EXPECT_EQ(sizes_at(days, "2026-12-15 09:30:04"), "1 2 3 5 exit 3");
  }
}

TEST_P(DatedBooks, ARestartIsTimedWithinItsSecond) {
  for (const Feed feed : kFeedsOfBids) {
    DatedCapture day;
    add_bids(day, feed, "2026-12-15 11:29:58", 0, 2);
    add_bids(day, feed, "2026-12-15 11:30:05.9", 0, 5, 11);
    EXPECT_EQ(sizes_at(day, "11:30:05.5"), "1 2 exit 0");
    EXPECT_EQ(sizes_at(day, "11:30:06"), "11 exit 0");
  }
}

TEST_P(DatedBooks, APillarSessionBeginsWithItsReset) {
  const Nanos ten = Pillar::kTenOClock * kSecond;
  const Pillar abc;
  DatedCapture day;
  day.packet(ten, pillar_packet(1, Messages{Pillar::reset()}, 12));
  day.packet(ten + kMinute,
             pillar_packet(2, Messages{abc.mapping(), abc.time(Pillar::kTenOClock + 60), abc.add(1, 'B', 1, 1)}));
  EXPECT_EQ(sizes_at(day, "10:00:30"), "exit 0");
}

TEST_P(DatedBooks, PartsJoinedOutOfOrderAreSuspect) {
  for (const Feed feed : kFeedsOfBids) {
    DatedCapture parts;
    add_bids(parts, feed, "2026-12-15 09:30", 6, 12);
    add_bids(parts, feed, "2026-12-15 09:30", 0, 6);
    const Outcome outcome = book(parts, {});
    EXPECT_EQ(outcome.code, 3);
    EXPECT_THAT(outcome.err, HasSubstr("clock runs backwards"));

    DatedCapture twice;  // As with two lines, one after the other.
    for (int copy = 0; copy < 2; ++copy) add_bids(twice, feed, "2026-12-15 09:30", 0, 6);
    EXPECT_EQ(book(twice, {}).code, 0);
  }
}

TEST_P(DatedBooks, ASequenceThatGoesOnAfterADaysSilenceIsSuspectUnlessItsSessionIsNamed) {
  for (const Feed feed : kFeedsOfBids) {
    DatedCapture days;
    add_bids(days, feed, "2026-12-15 09:30", 0, 3);
    add_bids(days, feed, "2026-12-16 09:30", 3, 6);
    EXPECT_EQ(book(days, {}).code, feed == Feed::kItch ? 0 : 3);
  }
}

TEST_P(DatedBooks, TheRealIexCaptureSaysNothingOfTheAfternoon) {
  DW_NEEDS_CAPTURES();
  const Outcome outcome =
      run({"book", capture("iex/deep-2026-07-13.pcap.zst"), "--at", "15:00", "--backend", GetParam()});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("says nothing of 2026-07-13 15:00"), HasSubstr("last time that it covers")));
}

DW_TEST_ON(DatedBooks, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
