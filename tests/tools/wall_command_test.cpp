// `depthwall wall` and `depthwall demo`, down to the pixels.
#include "kernels/stage/palette.hpp"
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
    EXPECT_EQ(run({"sim", "--messages", "100000", "--rate", "1000", "--output", folder.path("day")}).code, 0);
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
  Process demo(
      {"demo", "--headless", "--seconds", "600", "--backend", GetParam(), "--screenshot", folder.path("demo.png")});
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

}  // namespace
}  // namespace depthwall::test
