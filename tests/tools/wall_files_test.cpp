// `depthwall wall` on an archive's folder, and at a time after its file's end.
#include "tests/support/archived_days.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class WallFiles : public testing::Test {
 protected:
  [[nodiscard]] Outcome wall(const std::string& view, const Words& more) const {
    const std::string layout = folder.write("layout.toml", "[[pane]]\nat = [0, 0, 12, 12]\nview = '" + view + "'");
    return run(Words{"wall", "--headless", "--size", "640x360", "--backend", "cpu", "--max-orders", "20000", "--layout",
                     layout, "--screenshot", folder.path("wall.png")} +
               more);
  }

  [[nodiscard]] std::string simulate(const std::string& rate) const {
    const std::string path = folder.path("2026-01-02.itch");
    EXPECT_EQ(run({"sim", "--messages", "20000", "--rate", rate, "--output", path}).code, 0);
    return path;
  }

  // Of the pixels in the older half of a heatmap: those that are blue or orange.
  [[nodiscard]] double share_of_heat() const {
    const std::vector<u32> pixels = Picture(folder.path("wall.png")).crop({20, 100, 250, 200});
    const auto is_coloured = [](u32 pixel) {
      return std::abs(static_cast<int>(pixel >> 24) - static_cast<int>(pixel >> 8 & 0xFF)) > 20;
    };
    return static_cast<double>(std::ranges::count_if(pixels, is_coloured)) / static_cast<double>(pixels.size());
  }

  TempFolder folder;
};

TEST_F(WallFiles, AFolderStandsForTheDayOfTheTimeAskedFor) {
  ArchivedDays days(Feed::kItch, {}, {true, false});
  days.start_node();
  days.run_until(1, 3 * kSecond);
  days.node.reset();
  const Words archive{"--file", days.recording.path, "--speed", "max"};
  const Outcome first = wall("ladder", archive + Words{"--start", "2026-01-05 09:30:10"});
  EXPECT_EQ(first.code, 0) << first.err;
  EXPECT_THAT(first.err, HasSubstr("X is closed at sequence 4000"));
  const Outcome undated = wall("ladder", archive + Words{"--start", "09:30:01"});
  EXPECT_EQ(undated.code, 2);
  EXPECT_THAT(undated.err, HasSubstr("--start needs a date"));

  const Outcome absent = wall("ladder", {"--from", ":1", "--archive", folder.path("absent")});
  EXPECT_EQ(absent.code, 1);
  EXPECT_THAT(absent.err, HasSubstr("is not a folder"));
}

TEST_F(WallFiles, AVenueTakesTheMarketInItsFilesName) {
  const std::string unnamed = simulate("100");
  std::filesystem::copy_file(unnamed, folder.path("bx-2026-01-02.itch"));
  const Outcome outcome =
      wall("ladder", {"--file", folder.path("bx-2026-01-02.itch"), "--file", unnamed, "--speed", "max"});
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("XBOS is closed"), HasSubstr("XNAS is closed")));
}

TEST_F(WallFiles, AStillAfterTheEndHasHeat) {
  const std::string file = simulate("40");
  EXPECT_EQ(wall("heatmap", {"--file", file, "--at", "15:00"}).code, 0);
  EXPECT_GT(share_of_heat(), 0.2);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1001);
  EXPECT_EQ(wall("heatmap", {"--file", file, "--at", "15:00"}).code, 3);
  EXPECT_GT(share_of_heat(), 0.2);
}

TEST_F(WallFiles, AnIndexTakesNothingFromTheTapeOfAStillAfterTheEnd) {
  const std::string file = simulate("100");
  const auto tape = [&] {
    EXPECT_EQ(wall("tape", {"--file", file, "--at", "15:00"}).code, 0);
    return Picture(folder.path("wall.png")).pixels;
  };
  const std::vector<u32> whole = tape();
  ASSERT_EQ(run({"index", file, "--every", "4000", "--max-orders", "20000"}).code, 0);
  EXPECT_TRUE(tape() == whole);
}

}  // namespace
}  // namespace depthwall::test
