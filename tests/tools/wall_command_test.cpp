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
  const std::vector<u32> expected = draw().crop({900, 300, 800, 500});
  const Picture part = draw({"--viewport", "900,300,800,500"});
  ASSERT_EQ(std::pair(part.width, part.height), std::pair(800, 500));
  // Soft edges may round differently when the same shapes are shifted.
  int differing = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    differing += std::abs(static_cast<int>(expected[i] >> 24) - static_cast<int>(part.pixels[i] >> 24)) > 8 ? 1 : 0;
  }
  EXPECT_LT(differing, 50);
}

TEST_P(WallCommand, DrawsInAWindow) {
  if (Process({"-c", "command -v xvfb-run"}, "sh").wait().code != 0) GTEST_SKIP() << "needs xvfb-run for a display";
  Words arguments = still({"--seconds", "0.2"});
  arguments.insert(arguments.begin(), {"-a", "-s", "-screen 0 1920x1080x24", depthwall_program()});
  const Outcome outcome = Process(arguments, "xvfb-run").wait();
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("in a window"));
  expect_a_market(Picture(folder.path("wall.png")));
}

TEST_P(WallCommand, TheDemoRunsThreeVenuesToAPicture) {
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
  for (const char* venue : {"SIM-A", "SIM-B", "SIM-C"}) EXPECT_THAT(outcome.out, HasSubstr(venue));
  EXPECT_THAT(outcome.out, HasSubstr(GetParam() == "gpu" ? "by the kernel" : "by the CPU"));
  expect_a_market(Picture(folder.path("demo.png")));
}

DW_TEST_ON(WallCommand, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
