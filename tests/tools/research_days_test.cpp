// `ticks` and `sweep` over midnight, changes of the clocks, restarts and several days.
#include <fmt/format.h>

#include "common/base/time_text.hpp"
#include "node/capture/pcap_writer.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/order_messages.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Nanos instant(const std::string& time) { return parse_time(time, "").first_from(0); }

// An ITCH capture, with a packet at each step.
class Recording {
 public:
  Recording() {
    const auto header = pcap_file_header(65535);
    bytes.assign(header.begin(), header.end());
  }

  Recording& new_session() {
    ++session_;
    sequence_ = 1;
    order_ = 0;
    return *this;
  }

  Recording& send(const std::string& time, const Bytes& packet) {
    bytes.resize(bytes.size() + kRecordHeaderBytes);
    write_record_header(&bytes[bytes.size() - kRecordHeaderBytes], packet.size(), instant(time), {1, 1}, {2, 2});
    bytes.insert(bytes.end(), packet.begin(), packet.end());
    return *this;
  }

  Recording& event(const std::string& time, char code) {
    return send_itch(time, {stock_at(time).start('S').letter(code)});
  }

  // Moves the one bid to this many dollars and the one ask to a cent more, without crossing them on the way.
  Recording& quote(const std::string& time, u32 dollars) {
    const Itch stock = stock_at(time);
    Messages messages;
    if (order_ != 0) messages = {stock.remove(order_ - 1), stock.remove(order_)};
    messages.push_back(stock.add(++order_, 'B', 100, dollars * 10'000));
    messages.push_back(stock.add(++order_, 'S', 100, dollars * 10'000 + 100));
    return send_itch(time, messages);
  }

  Recording& skip(u64 messages) {
    sequence_ += messages;
    return *this;
  }

  Bytes bytes;

 private:
  static Itch stock_at(const std::string& time) { return {.time = new_york_time_of_day(instant(time))}; }

  Recording& send_itch(const std::string& time, const Messages& messages) {
    send(time, mold_packet(sequence_, messages, fmt::format("DAY{}", session_)));
    return skip(messages.size());
  }

  int session_ = 1;
  u64 sequence_ = 1;
  u64 order_ = 0;
};

class ResearchDays : public OnBackend {
 protected:
  // Buys 100 shares on each session's first quote, and holds them.
  [[nodiscard]] Outcome sweep(const Bytes& file, const Words& flags = {}) const {
    const std::string grid = folder.write("grid", "threshold = 900\nlookback = 1\nshares = 100\nfee = 0\n");
    return run(Words{"sweep", folder.write("file", file), "--grid", grid, "--output", "-", "--backend", GetParam()} +
               flags);
  }

  // Trades, profit, drawdown, and profit in and out of sample.
  void expect_sweep(const Bytes& file, const Words& flags, std::array<int, 5> figures, int code = 0) const {
    const Outcome outcome = sweep(file, flags);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    const auto [trades, pnl, drawdown, in, out] = figures;
    EXPECT_THAT(outcome.out,
                HasSubstr(fmt::format(",0.0000,{},{}.0000,{}.0000,{}.0000,{}.0000,", trades, pnl, drawdown, in, out)))
        << fmt::format("{}", fmt::join(flags, " "));
  }

  [[nodiscard]] std::string ticks(const Bytes& file) const {
    const Outcome outcome = run({"ticks", folder.write("file", file), "--depth", "1", "--backend", GetParam()});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return outcome.out.substr(outcome.out.find('\n') + 1);
  }

  // Monday makes $199 after a peak of $299, and Tuesday loses $101 after a trough of $301.
  static Bytes two_days() {
    Recording days;
    days.quote("2026-07-13 10:00", 10).quote("2026-07-13 11:00", 13).quote("2026-07-13 12:00", 12);
    days.quote("2026-07-13 17:00", 90).event("2026-07-13 20:00", 'C').new_session();
    return days.quote("2026-07-14 09:00", 50).quote("2026-07-14 11:00", 47).quote("2026-07-14 12:00", 49).bytes;
  }

  const TempFolder folder;
};

TEST_P(ResearchDays, AnOvernightSessionCrossesMidnight) {
  Recording night;
  night.quote("2026-07-13 21:00", 10).quote("2026-07-14 01:00", 13).quote("2026-07-14 03:00", 12);
  EXPECT_THAT(ticks(night.bytes),
              testing::ContainsRegex("^21:00:00.000000000,ABC.*\n01:00:00.000000000,ABC.*\n03:00:00"));
  expect_sweep(night.bytes, {"--split", "02:00"}, {1, 199, 100, 299, -100});
  expect_sweep(night.bytes, {"--start", "22:00", "--end", "02:00", "--split", "00:00"}, {0, 0, 0, 0, 0});
  expect_sweep(night.bytes, {"--start", "00:30", "--split", "02:00"}, {1, -101, 101, -1, -100});
  expect_sweep(night.bytes, {"--end", "2026-07-14T02:00", "--split", "23:00"}, {1, 299, 1, -1, 300});
  EXPECT_THAT(sweep(night.bytes).err, HasSubstr("from 2026-07-13 21:00:00 to 2026-07-14 03:00:00"));
}

TEST_P(ResearchDays, BothChangesOfTheClocksAreCrossed) {
  Recording spring;
  spring.quote("2026-03-08 01:59", 10).quote("2026-03-08 03:00", 13).quote("2026-03-08 03:02", 12);
  EXPECT_THAT(ticks(spring.bytes), HasSubstr("\n03:00:00.000000000,ABC,13.0000,100,13.0100,100\n"));
  EXPECT_THAT(sweep(spring.bytes).err, HasSubstr("the split at 03:01:00"));

  Recording autumn;
  autumn.quote("2026-11-01 01:20 EDT", 10).quote("2026-11-01 01:10 EST", 13).quote("2026-11-01 01:40 EST", 12);
  EXPECT_THAT(ticks(autumn.bytes), HasSubstr("\n01:10:00.000000000,ABC,13.0000,100,13.0100,100\n"));
  expect_sweep(autumn.bytes, {"--split", "01:30 EST"}, {1, 199, 100, 299, -100});
  expect_sweep(autumn.bytes, {"--split", "01:30 EDT"}, {1, 199, 100, -1, 200});
  const Outcome twice = sweep(autumn.bytes, {"--split", "01:30"});
  EXPECT_EQ(twice.code, 2);
  EXPECT_THAT(twice.err, HasSubstr("2026-11-01 01:30:00 EDT or 2026-11-01 01:30:00 EST"));
}

TEST_P(ResearchDays, EachDayStandsApartAndTheDrawdownRunsThroughThem) {
  expect_sweep(two_days(), {}, {2, 98, 401, 199, -101});
  expect_sweep(two_days(), {"--split", "2026-07-14 11:30"}, {2, 98, 401, -102, 200});
  expect_sweep(two_days(), {"--split", "15:00"}, {2, 98, 401, 199, -101});
}

TEST_P(ResearchDays, ATimeChoosesTheOneDayThatCoversIt) {
  expect_sweep(two_days(), {"--start", "2026-07-14 09:00"}, {1, -101, 301, -1, -100});
  expect_sweep(two_days(), {"--end", "2026-07-13 16:00"}, {1, 199, 100, 299, -100});
  expect_sweep(two_days(), {"--end", "15:00"}, {1, 199, 100, 299, -100});
  expect_sweep(two_days(), {"--start", "09:30"}, {1, 199, 1, -1, 200});
  for (const char* flag : {"--start", "--end", "--split"}) {
    const Outcome outcome = sweep(two_days(), {flag, "10:30"});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("could mean 2026-07-13 10:30:00 or 2026-07-14 10:30:00"));
  }
}

TEST_P(ResearchDays, ATimeThatTheInputDoesNotCoverExitsThree) {
  Recording day;
  day.quote("2026-07-13 10:00", 10).quote("2026-07-13 12:00", 12);
  expect_sweep(day.bytes, {"--end", "15:00"}, {1, 199, 1, -1, 200}, 3);
  expect_sweep(day.bytes, {"--start", "09:30"}, {1, 199, 1, -1, 200}, 3);
  expect_sweep(day.bytes, {"--end", "09:30"}, {0, 0, 0, 0, 0}, 3);
  expect_sweep(day.bytes, {"--end", "2026-07-10 11:00"}, {0, 0, 0, 0, 0}, 3);
  EXPECT_THAT(sweep(day.bytes, {"--end", "15:00"}).err,
              AllOf(HasSubstr("says nothing of --end 15:00"), HasSubstr("2026-07-13 12:00:00")));

  Recording whole;
  whole.event("2026-07-13 04:00", 'O')
      .quote("2026-07-13 10:00", 10)
      .quote("2026-07-13 12:00", 12)
      .event("2026-07-13 20:00", 'C');
  expect_sweep(whole.bytes, {"--start", "00:00", "--split", "11:00", "--end", "23:00"}, {1, 199, 1, -1, 200});
}

TEST_P(ResearchDays, YesterdaysLastPacketsChangeNothing) {
  Recording both;
  both.skip(5000).event("2026-07-09 20:04", 'C').new_session();
  Recording alone;
  for (Recording* one : {&both, &alone}) one->quote("2026-07-13 10:00", 10).quote("2026-07-13 12:00", 12);
  const Outcome outcome = sweep(both.bytes);
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, sweep(alone.bytes).out);
  EXPECT_EQ(ticks(both.bytes), ticks(alone.bytes));
}

TEST_P(ResearchDays, ARestartEmptiesTheBooksAndThePositions) {
  Recording day;
  day.quote("2026-07-13 10:00", 10).quote("2026-07-13 11:00", 12).new_session();
  day.quote("2026-07-13 11:30", 50).quote("2026-07-13 13:00", 51);
  EXPECT_THAT(ticks(day.bytes),
              HasSubstr("12.0100,100\n11:30:00.000000000,ABC,,,,\n11:30:00.000000000,ABC,50.0000,100,,\n"));
  expect_sweep(day.bytes, {}, {2, 298, 1, 198, 100});
}

TEST_P(ResearchDays, EveryBookOfAClearedOrRestartedUnitGetsAnEmptyRow) {
  const Pitch abc;
  const Pitch xyz{"XYZ"};
  const Messages opening{Pitch::time(36'000), abc.add(1, 'B', 1, 1), xyz.add(2, 'B', 1, 1)};
  Recording cleared;
  cleared.send("2026-07-13 10:00", pitch_packet(1, opening));
  cleared.send("2026-07-13 11:00", pitch_packet(4, Messages{Pitch::time(39'600), abc.unit_clear()}));
  const auto both_empty = AllOf(HasSubstr("11:00:00.000000500,ABC,,,,\n"), HasSubstr("11:00:00.000000500,XYZ,,,,\n"));
  EXPECT_THAT(ticks(cleared.bytes), both_empty);

  Recording restarted;
  restarted.send("2026-07-13 10:00", pitch_packet(1, opening));
  restarted.send("2026-07-13 10:00", pitch_packet(1, Messages{Pitch::time(36'000)}, 2));
  restarted.send("2026-07-13 10:59:59", pitch_packet(2, Messages{Pitch::time(39'599)}, 2));
  restarted.send("2026-07-13 11:00", pitch_packet(1, Messages{Pitch::time(39'600), abc.add(1, 'S', 1, 2)}));
  for (u32 second = 1; second < 5; ++second) {
    const std::string time = fmt::format("2026-07-13 11:00:0{}", second);
    restarted.send(time, pitch_packet(2 + second, Messages{Pitch::time(39'600 + second)}));
    restarted.send(time, pitch_packet(2 + second, Messages{Pitch::time(39'600 + second)}, 2));
  }
  EXPECT_THAT(ticks(restarted.bytes), both_empty);
}

TEST_P(ResearchDays, AFileWithNoDateTakesOneFromTheFlag) {
  const auto at = [](Nanos hour) { return Itch{.time = hour * kHour}; };
  const Bytes day =
      binary_file(Messages{at(10).add(1, 'B', 100, 100'000), at(10).add(2, 'S', 100, 100'100), at(12).directory()});
  const Outcome undated = sweep(day, {"--split", "2026-07-13 11:00"});
  EXPECT_EQ(undated.code, 2);
  EXPECT_THAT(undated.err, HasSubstr("--date YYYY-MM-DD"));
  expect_sweep(day, {"--split", "2026-07-13 11:00", "--date", "2026-07-13"}, {1, -1, 1, -1, 0});
}

TEST_P(ResearchDays, ASecondStartOfDayInABinaryFileBeginsAnotherDay) {
  Messages days;
  for (const u32 bid : {100'000, 900'000}) {
    const Itch stock;
    days.insert(days.end(), {stock.start('S').letter('O'), stock.add(1, 'B', 100, bid),
                             stock.add(2, 'S', 100, bid + 100), Itch{.time = 11 * kHour}.directory()});
  }
  EXPECT_THAT(ticks(binary_file(days)), HasSubstr("ABC,,,,\n10:00:00.000000000,ABC,90.0000,100,,\n"));
  expect_sweep(binary_file(days), {}, {2, -2, 2, -1, -1});
}

TEST_P(ResearchDays, AnotherDialectIsRefused) {
  Messages unknown(50, Itch().start('z').text("", 20));
  unknown.insert(unknown.begin(), Itch().directory());
  const Bytes file = Recording().send("2026-07-13 10:00", mold_packet(1, unknown)).bytes;
  for (const Outcome& outcome :
       {sweep(file, {"--feed", "itch"}), run({"ticks", folder.path("file"), "--feed", "itch"})}) {
    EXPECT_EQ(outcome.code, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("another version or dialect"));
  }
}

DW_TEST_ON(ResearchDays, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
