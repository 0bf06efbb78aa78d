// `depthwall wall` and `depthwall demo`, down to the pixels.
#include "kernels/stage/palette.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

void expect_a_market(const Picture& picture) {
  for (const stage::Colour colour : {stage::kInk, stage::kRising, stage::kFalling, stage::kTrend}) {
    EXPECT_GT(std::ranges::count(picture.pixels, colour), 300) << std::hex << colour;
  }
}

class WallCommand : public OnBackend {
 protected:
  WallCommand() {
    EXPECT_EQ(
        run({"sim", "--profile", "hot", "--messages", "100000", "--rate", "1000", "--output", folder.path("day")}).code,
        0);
  }

  [[nodiscard]] Words still(Words more) const {
    more.insert(more.begin(),
                {"wall", "--file", folder.path("day"), "--at", "09:31:30", "--max-orders", "100000", "--backend",
                 GetParam(), "--size", "1920x1080", "--screenshot", folder.path("wall.png")});
    return more;
  }

  [[nodiscard]] Picture draw(Words more = {}) const {
    more.emplace_back("--headless");
    const Outcome outcome = run(still(more));
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return Picture(folder.path("wall.png"));
  }

  TempFolder folder;
};

TEST_P(WallCommand, AStillIsTheSameEveryTimeAndOnEitherVertexPath) {
  const Picture first = draw();
  expect_a_market(first);
  EXPECT_TRUE(draw().pixels == first.pixels);
  EXPECT_TRUE(draw({"--copy-vertices"}).pixels == first.pixels);
}

TEST_P(WallCommand, AViewportIsItsPartOfTheCanvas) {
  const std::vector<u32> expected = draw().crop({901, 303, 801, 500});
  const Picture part = draw({"--viewport", "901,303,801,500"});
  ASSERT_EQ(std::pair(part.width, part.height), std::pair(801, 500));
  EXPECT_TRUE(part.pixels == expected);
}

TEST_P(WallCommand, PanelsStitchedTogetherEqualTheSinglePicture) {
  const Words panels{"--panels", "2x2", "--bezel", "20"};
  const Picture whole = draw(panels);
  for (const int place : {0, 1, 2, 3}) {
    Words flags = panels;
    flags.insert(flags.end(), {"--place", std::to_string(place % 2 + 1) + "," + std::to_string(place / 2 + 1)});
    EXPECT_TRUE(draw(flags).pixels == whole.crop({place % 2 * 970, place / 2 * 550, 950, 530})) << place;
  }
}

TEST_P(WallCommand, WrongSettingsAreRefusedWithTheFix) {
  for (const auto& [flags, complaint] : std::vector<std::pair<Words, std::string>>{
           {{"--layout", "flor"}, "nor one of auto, floor, grid, market, focus"},
           {{"--layout", folder.write("my.toml", "rows = 0")}, "my.toml:1: rows must be"},
           {{"--panels", "2x1", "--bezel", "11"}, "for 2x1 of 1920x1080 it is 3851x1080"},
           {{"--panels", "2x1", "--place", "3,1"}, "from 1,1 to 2,1"},
           {{"--viewport", "1,0,1920,1080"}, "a part of the 1920x1080 canvas"},
           {{"--distance", "10"}, "this wall holds 5 lines of 22 letters"},
           {{"--prior-closes", folder.write("closes.csv", "A,x")}, "closes.csv:1: 'x' is not a price"}}) {
    Words arguments = still(flags);
    arguments.emplace_back("--headless");
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST_P(WallCommand, DrawsInAWindow) {
  if (!has_programs({"xvfb-run"})) GTEST_SKIP() << "needs xvfb-run for a display";
  Words arguments = still({"--seconds", "0.2"});
  arguments.insert(arguments.begin(), {"-a", "-s", "-screen 0 1920x1080x24", depthwall_program()});
  const Outcome outcome = Process(arguments, "xvfb-run").wait();
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("in a window"));
  expect_a_market(Picture(folder.path("wall.png")));
}

TEST_P(WallCommand, TheDemoRunsFiveVenuesToAPicture) {
  Process demo({"demo", "--symbols", "60", "--headless", "--seconds", "600", "--backend", GetParam(), "--screenshot",
                folder.path("demo.png")});
  EXPECT_TRUE(eventually([&] {
    const std::string metrics = demo.get("/metrics");
    return metrics.find("depthwall_ingest_to_pixel_seconds_count 0") == std::string::npos;
  }));
  EXPECT_THAT(demo.get("/metrics"),
              testing::AllOf(HasSubstr("depthwall_frames_skipped_total"), HasSubstr("marks_dropped_total 0")));
  const Outcome outcome = demo.stop();
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  for (const char* venue : {"SIM-A", "SIM-B", "SIM-C", "SIM-D", "SIM-E"}) EXPECT_THAT(outcome.out, HasSubstr(venue));
  EXPECT_THAT(outcome.out, HasSubstr(GetParam() == "gpu" ? "by the kernel" : "by the CPU"));
  expect_a_market(Picture(folder.path("demo.png")));
}

DW_TEST_ON(WallCommand, "cpu", "gpu");

class WallAt : public testing::Test {
 protected:
  static Bytes order(Nanos time, u64 id, u32 price) { return Itch{.time = time}.add(id, 'B', 100, price); }

  // A packet for each message, captured at its stamp from 13 July 2026 on, and a session for each list.
  [[nodiscard]] std::string capture_of(const std::string& name, const std::vector<Messages>& sessions) const {
    Fields file = Fields().raw(pcap({}));
    Nanos time = Deep().unix_time - 10 * kHour;
    for (std::size_t session = 0; session < sessions.size(); ++session) {
      for (std::size_t i = 0; i < sessions[session].size(); ++i) {
        const std::span message = std::span(sessions[session]).subspan(i, 1);
        time += (static_cast<Nanos>(load_big<6>(message[0].data() + 5)) + kDay - new_york_time_of_day(time)) % kDay;
        const Bytes frame = ethernet(udp(mold_packet(i + 1, message, "DAY" + std::to_string(session + 1))));
        file.little(4, time / kSecond).little(4, 0).little(4, frame.size()).little(4, frame.size()).raw(frame);
      }
    }
    return folder.write(name, Bytes(file));
  }

  [[nodiscard]] Outcome still(const std::string& file, const std::string& at, const Words& more = {}) const {
    return run(Words{"wall", "--file", file, "--at", at, "--max-orders", "1000", "--backend", "cpu", "--size",
                     "960x540", "--headless", "--screenshot", folder.path("wall.png")} +
               more);
  }

  [[nodiscard]] std::vector<u32> pixels(const std::string& file, const std::string& at, int code = 0) const {
    const Outcome outcome = still(file, at);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    return Picture(folder.path("wall.png")).pixels;
  }

  TempFolder folder;
};

TEST_F(WallAt, AStillOfThousandsOfSymbolsReachesItsTime) {
  const auto picture_with = [&](u32 last_price) {
    Messages day{order(10 * kHour, 1, 110'000), Itch().hidden(9999, 110'000, 1)};
    for (u16 locate = 2; locate <= 5000; ++locate)
      day.push_back(Itch{locate, "S" + std::to_string(locate), 10 * kHour + kSecond}.hidden(1, 110'000, locate));
    day.push_back(order(10 * kHour + 2 * kSecond, 2, last_price));
    day.push_back(order(10 * kHour + 4 * kSecond, 3, 100'000));
    EXPECT_EQ(still(folder.write("2026-07-13.itch", binary_file(day)), "10:00:03", {"--symbol", "ABC"}).code, 0);
    return Picture(folder.path("wall.png")).pixels;
  };
  EXPECT_FALSE(picture_with(109'900) == picture_with(109'800));
}

TEST_F(WallAt, AFileThatBeginsLateHidesNoneOfAnothersHeat) {
  const std::string late = folder.write(
      "late-2026-07-13.itch",
      binary_file(Messages{order(10 * kHour + 4 * kMinute, 1, 109'000), order(10 * kHour + 6 * kMinute, 2, 109'000)}));
  const auto picture_with = [&](Nanos pulled_after, bool is_late_first) {
    const Messages day{order(10 * kHour, 1, 110'000), order(10 * kHour + kMinute, 2, 109'900),
                       Itch{.time = 10 * kHour + pulled_after}.remove(2), order(10 * kHour + 6 * kMinute, 3, 110'000)};
    const std::string early = folder.write("early-2026-07-13.itch", binary_file(day));
    const Outcome outcome =
        still(is_late_first ? late : early, "10:05", {"--file", is_late_first ? early : late, "--symbol", "ABC"});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return Picture(folder.path("wall.png")).pixels;
  };
  for (const bool is_late_first : {false, true})
    EXPECT_FALSE(picture_with(2 * kMinute, is_late_first) == picture_with(3 * kMinute, is_late_first)) << is_late_first;
}

TEST_F(WallAt, AStillPastMidnightHasTheEveningsOrdersAndNoLaterOnes) {
  const auto night = [&](u32 evening, u32 later) {
    return capture_of("night.pcap",
                      {{order(21 * kHour, 1, evening), order(kHour, 2, 110'000), order(3 * kHour, 3, later)}});
  };
  const std::vector<u32> picture = pixels(night(109'900, 110'100), "02:00");
  EXPECT_TRUE(pixels(night(109'900, 110'200), "2026-07-14 02:00") == picture);
  EXPECT_FALSE(pixels(night(109'800, 110'100), "02:00") == picture);
}

TEST_F(WallAt, AStillBeforeARestartHasTheMorningsBook) {
  const Messages morning{order(10 * kHour, 1, 100'000), order(11 * kHour, 2, 110'000)};
  const std::vector<u32> picture = pixels(capture_of("whole.pcap", {morning}), "10:30");
  EXPECT_GT(std::ranges::count(picture, stage::kRising), 20);
  EXPECT_TRUE(pixels(capture_of("restart.pcap", {morning, {order(11 * kHour + 30 * kMinute, 1, 50'000)}}), "10:30") ==
              picture);
}

TEST_F(WallAt, FilesThatAreQuietAtDifferentTimesHaveTheHeatOfOneThatHoldsThemAll) {
  const auto heat = [&](const Words& files) {
    const std::string layout = folder.write("heat.toml", "[[pane]]\nat = [0, 0, 12, 12]\nview = 'heatmap'");
    const Outcome outcome = still(files[0], "10:05", Words(files.begin() + 1, files.end()) + Words{"--layout", layout});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return Picture(folder.path("wall.png")).crop({0, 100, 960, 440});
  };
  Messages all{order(9 * kHour, 1, 100'000), order(9 * kHour + kMinute, 2, 100'100)};
  for (const u32 minute : {1, 2, 3, 4, 20, 21})
    all.push_back(order(10 * kHour + minute * kMinute, 2 + minute, 100'100 + 100 * minute));
  const std::string quiet = folder.write("quiet.itch", binary_file(Messages{all[0], all[5], all[6]}));
  const std::string busy = folder.write("busy.itch", binary_file(Messages{all[1], all[2], all[3], all[4], all[7]}));
  EXPECT_TRUE(heat({quiet, "--file", busy}) == heat({folder.write("all.itch", binary_file(all))}));
}

TEST_F(WallAt, ATimeThatTheFileDoesNotCoverIsMarkedAndNamesTheLastThatItDoes) {
  const std::string file =
      folder.write("morning.itch", binary_file(Messages{order(9 * kHour + 30 * kMinute, 1, 100'000)}));
  const Outcome outcome = still(file, "15:00");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("these are the books at 09:30:00"));
  const std::vector<u32> picture = pixels(file, "15:00", 3);
  EXPECT_GT(std::ranges::count(picture, stage::kAlarm), 300);
  EXPECT_TRUE(pixels(file, "16:00", 3) == picture);
  EXPECT_EQ(still(file, "08:00", {"--symbol", "ABC"}).code, 3);
}

TEST_F(WallAt, ATimeOfSeveralDaysAndAnotherDialectAreRefusedWithoutAPicture) {
  const Messages day{order(10 * kHour, 1, 100'000), order(12 * kHour, 2, 110'000)};
  const Outcome several = still(capture_of("days.pcap", {day, day}), "11:00");
  EXPECT_EQ(several.code, 2);
  EXPECT_THAT(several.err, HasSubstr("--at could mean"));

  Messages foreign(200, Itch().start('z').big(8, 0));
  foreign[0] = day[0];
  const Outcome dialect = still(capture_of("foreign.pcap", {foreign}), "10:00", {"--feed", "itch"});
  EXPECT_EQ(dialect.code, 1);
  EXPECT_THAT(dialect.err, HasSubstr("another version or dialect"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("wall.png")));
}

}  // namespace
}  // namespace depthwall::test
