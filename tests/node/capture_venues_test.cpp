// Captures that hold several venues, or strays among one venue's packets.
#include "common/base/error.hpp"
#include "node/capture/venues/venue_reader.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/process.hpp"
#include "tests/support/read_capture.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

CaptureChoice at(u16 port, u32 group = kGroup) { return {.address = Address{group, port}}; }

class CaptureVenues : public ReadsCaptures {
 protected:
  // One order, whose id is its sequence.
  void itch(u64 sequence, u32 shares, u16 port = 1, const std::string& session = "OURS") {
    capture.add(mold_packet(sequence, Messages{Itch().add(sequence, 'B', shares, 5000)}, session), port);
  }
  void stray(u16 port = 1) { itch(1, 1000, port, "STRAY"); }

  void open_pillar(u16 port, u8 product, u8 channel, const Pillar& symbol) {
    capture.add(pillar_packet(1, Messages{Pillar::reset(port, channel, product)}, 12), port);
    capture.add(pillar_packet(2, Messages{symbol.mapping(), symbol.clear(), symbol.status('P')}), port);
  }

  // Other traffic, so that what follows is not seen together with what came before.
  Bytes after_lookahead(const TimedPcap& rest) {
    TimedPcap filler{.file = {}};
    filler.add_ip(ipv4(6, Bytes(60'000)));
    Bytes file = capture;
    const Bytes frame = filler;
    while (file.size() < VenueReader::kLookaheadBytes + (1 << 20)) file.insert(file.end(), frame.begin(), frame.end());
    const Bytes more = rest;
    file.insert(file.end(), more.begin(), more.end());
    return file;
  }

  Outcome book(const Words& flags = {}) {
    return run(Words{"book", folder.write("file", Bytes(capture)), "--format", "csv", "--backend", "cpu"} + flags);
  }

  TimedPcap capture;
};

TEST_F(CaptureVenues, TheFirstHeardIsReadEachIsNamedAndAFlagChooses) {
  itch(1, 7, 25475, "BX");
  itch(1, 100, 26477, "NASDAQ");
  itch(1, 100, 26478, "NASDAQ");
  capture.add(iex_packet(1, Messages{Deep().level(kBid, 5, 5000)}), 10378);
  const Outcome first = book();
  EXPECT_EQ(first.code, 0);
  EXPECT_THAT(first.out, HasSubstr("ABC,B,1,0.5000,7,1"));
  EXPECT_THAT(first.err, AllOf(HasSubstr("reading itch session BX at 233.252.0.1:25475"), HasSubstr("--address"),
                               HasSubstr("skipping itch session NASDAQ at 233.252.0.1:26477, 233.252.0.1:26478"),
                               HasSubstr("skipping iex-deep session 77 at 233.252.0.1:10378")));
  EXPECT_THAT(book({"--address", "233.252.0.1:26478"}).out, HasSubstr("ABC,B,1,0.5000,100,1"));
  EXPECT_EQ(read(capture, at(10378)), "ABC5");

  const Outcome absent = book({"--address", "233.252.0.1:9"});
  EXPECT_EQ(absent.code, 1);
  EXPECT_THAT(absent.err,
              AllOf(HasSubstr("to 233.252.0.1:9"), HasSubstr(":25475"), HasSubstr(":26478"), HasSubstr(":10378")));
}

TEST_F(CaptureVenues, AnAddressChoosesBothLines) {
  itch(1, 7, 9, "OTHER");
  itch(1, 1, 1);
  itch(2, 1, 2);
  itch(3, 1, 1);
  EXPECT_EQ(read(capture, at(2)), "ABC3");
}

TEST_F(CaptureVenues, TwoWithOneSessionNameAreNotLinesAAndB) {
  for (const u16 port : {1, 2, 3})
    capture.add(mold_packet(1, Messages{Itch().start('S').letter('O'), Itch().directory()}, "OURS"), port);
  for (u64 sequence = 3; sequence < 9; ++sequence) {
    if (sequence != 5) itch(sequence, 1, 1);
    itch(sequence, 100, 2);
    itch(sequence, 1, 3);
    itch(sequence + 3'000'000, 1000, 4);
  }
  itch(9, 100, 2);
  EXPECT_EQ(read(capture), "ABC6");
  EXPECT_EQ(read(capture, at(2)), "ABC700");
}

TEST_F(CaptureVenues, ALineOrAVenueMayBeginLate) {
  for (u64 sequence = 1; sequence <= 3; ++sequence) itch(sequence, 1);
  const TimedPcap head = std::exchange(capture, {.file = {}});
  for (u64 sequence = 1; sequence <= 9; ++sequence) itch(sequence, 100, 3);
  itch(4, 1, 2);
  itch(5, 1, 1);
  EXPECT_EQ(read(after_lookahead(std::exchange(capture, head))), "ABC5");
}

TEST_F(CaptureVenues, TwoPitchVenuesKeepTheirOwnUnits) {
  for (u64 id = 1; id <= 3; ++id) {
    const auto send = [&](u8 unit, u16 port, u32 shares) {
      capture.add(pitch_packet(id, Messages{Pitch{unit == 1 ? "ABC" : "XYZ"}.add(id, 'B', shares, 5000)}, unit), port);
    };
    send(1, 30001, 1);
    send(2, 30202, 100);
    send(2, 30002, 2);
    send(1, 30201, 10);
  }
  EXPECT_EQ(read(capture), "ABC3XYZ6");
  EXPECT_EQ(read(capture, at(30201)), "ABC30XYZ300");
}

TEST_F(CaptureVenues, TwoPitchVenuesOnOneAddressAreMarked) {
  for (u64 turn = 1; turn <= 100; ++turn, capture.time += kSecond / 10) {
    if (turn <= 30) capture.add(pitch_packet(turn, Messages{Pitch{"ABC"}.add(turn, 'B', 1, 5000)}), 30001);
    if (turn > 10) capture.add(pitch_packet(turn - 10, Messages{Pitch{"XYZ"}.add(turn, 'B', 1, 5000)}), 30001);
  }
  const Outcome outcome = book();
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("two sessions ran side by side"));
}

TEST_F(CaptureVenues, TwoPillarVenuesAreToldApartByTheirProductsOrTheirOrders) {
  const Pillar abc;
  const Pillar xyz{8, "XYZ"};
  for (const u8 other : {157, 11}) {
    capture = {};
    open_pillar(11, 11, 1, abc);
    open_pillar(101, other, 1, abc);
    open_pillar(102, other, 2, xyz);
    open_pillar(12, 11, 2, xyz);
    for (const u16 port : {11, 12, 101, 102})
      capture.add(pillar_packet(5, Messages{(port % 2 == 1 ? abc : xyz).add(1, 'B', port, 5000)}), port);
    EXPECT_EQ(read(capture), "ABC11XYZ12");
    EXPECT_EQ(read(capture, at(102)), "ABC101XYZ102");
  }
}

TEST_F(CaptureVenues, PillarsSummaryChannelDoesNoHarm) {
  const Pillar ibm{5, "IBM"};
  for (const u8 first : {1, 9}) {
    capture = {};
    open_pillar(first, 11, first, ibm);
    open_pillar(10 - first, 11, 10 - first, ibm);
    capture.add(pillar_packet(5, Messages{ibm.time(), ibm.add(1, 'B', 100, 5000)}), 1);
    EXPECT_EQ(read(capture), "IBM100");
    capture.add(pillar_packet(8, Messages{ibm.summary(), ibm.clear()}), 9);
    EXPECT_EQ(read(capture), "IBM100");
  }
}

TEST_F(CaptureVenues, EveryDeepPlusChannelIsReadFromBothLines) {
  std::string expected;
  for (u16 channel = 1; channel <= 16; ++channel) {
    const DeepPlus symbol{{fmt::format("S{:02}_", channel)}};
    for (u64 id = 1; id <= (channel == 16 ? 1 : 6); ++id)
      capture.add(iex_packet(id, Messages{symbol.add(id, 'B', 1, 5000)}, 0x8005, 77, channel), channel,
                  kGroup + id % 2);
    expected += symbol.stock + (channel == 16 ? "1" : "6");
  }
  EXPECT_EQ(read(capture), expected);
}

TEST_F(CaptureVenues, AStrayIsIgnoredWhereverItFalls) {
  for (const u16 port : {1, 2}) {
    for (const Nanos pause : {Nanos{0}, 5 * kSecond}) {
      for (u64 before = 1; before <= 3; ++before) {
        capture = {};
        for (u64 sequence = 1; sequence <= 4; ++sequence) {
          if (sequence == before) stray(port);
          capture.time += pause;
          itch(sequence, 1);
          capture.time += pause;
        }
        EXPECT_EQ(read(capture), "ABC4") << port << " " << pause << " " << before;
        EXPECT_THAT(notices,
                    testing::ElementsAre(HasSubstr("foreign packets, of another session or venue, skipped: 1")));
      }
    }
  }
}

TEST_F(CaptureVenues, ASessionThatFollowsAnotherIsRead) {
  capture.add(mold_packet(5001, Messages{Itch{.time = 20 * kHour}.start('S').letter('C')}, "YESTERDAY"), 1);
  for (const Nanos step : {12 * kHour, kDay, -3 * kDay}) {
    capture.time += step;
    const std::string session = std::to_string(step / kHour);
    for (u64 sequence = 1; sequence <= 3; ++sequence) itch(sequence, std::abs(step / kHour), 1 + sequence % 2, session);
    itch(3, std::abs(step / kHour), 1, session);
    EXPECT_EQ(read(capture), fmt::format("ABC{}", 3 * std::abs(step / kHour)));
  }
  EXPECT_THAT(notices, Contains(HasSubstr("4 sessions")));
}

TEST_F(CaptureVenues, MessagesThatAreNearlyAllUnknownAreAnotherDialect) {
  capture.add(pitch_packet(1, Messages{Pitch().unit_clear()}));
  for (u64 sequence = 2; sequence < 50; ++sequence)
    capture.add(pitch_packet(sequence, Messages{Pitch::sized(Bytes(41, 0x37))}));
  const Outcome unknown = book();
  EXPECT_EQ(unknown.code, 1);
  EXPECT_THAT(unknown.err, HasSubstr("another version or dialect of pitch"));

  capture = {};
  const Bytes short_add = Pillar::sized(Pillar().start(100).little(15, 1));  // As Arca's were in 2014.
  capture.add(pillar_packet(1, Messages{Pillar().time()}));
  for (u64 sequence = 2; sequence < 50; ++sequence) capture.add(pillar_packet(sequence, Messages{short_add}));
  const Outcome older = book();
  EXPECT_EQ(older.code, 1);
  EXPECT_THAT(older.err, HasSubstr("another version or dialect of pillar"));
}

TEST_F(CaptureVenues, APillarSliceWithoutMappingsSaysSoAlikeEachTime) {
  for (u32 index = 1; index <= 5; ++index)
    capture.add(pillar_packet(5000 + 2 * index, Messages{Pillar().time(), Pillar{index}.add(1, 'B', 1, 5000)}));
  const Outcome first = book();
  const Outcome second = book();
  EXPECT_EQ(first.code, 3);
  EXPECT_THAT(first.err, HasSubstr("symbol mapping is missing"));
  EXPECT_EQ(first.out + first.err, second.out + second.err);
}

TEST(RealVenues, APitchCaptureOfBothLinesGivesItsBook) {
  DW_NEEDS_CAPTURES();
  const Outcome outcome = run({"book", capture("pitch/edge-2014-11-11.pcapng"), "--depth", "all", "--format", "csv"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(outcome.out, read_text(capture("pitch/edge-2014-11-11.book.csv")));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("more than one venue")));
}

TEST(RealVenues, ACaptureOfThreeNamesEach) {
  DW_NEEDS_CAPTURES();
  EXPECT_THAT(run({"book", capture("itch/three-venues-2014-10-03.pcap"), "--address", "233.54.12.40:25475"}).err,
              AllOf(HasSubstr("reading itch session 000006814D at 233.54.12.40:25475"),
                    HasSubstr("skipping itch session 000006814B at 233.54.12.111:26477"),
                    HasSubstr("skipping itch session 000006814X at 233.54.12.45:26477")));
}

}  // namespace
}  // namespace depthwall::test
