// Files and bytes of the first release, which every later one must take whole. The samples beside this never change.
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/services.hpp"
#include "wall/layout/layout.hpp"

namespace depthwall::test {
namespace {

std::string sample(const std::string& name) { return DEPTHWALL_SOURCE "/tests/released/" + name; }

// The text form holds the names, and the bytes hold the numbers and types.
TEST(Released, EveryFieldOfTheControlMessagesKeepsItsNameNumberAndType) {
  const std::string encode =
      R"(echo "$2" | protoc -I"$0"/proto --encode="$1" control.proto | od -An -v -tx1 | tr -d ' \n')";
  std::istringstream lines(read_text(sample("control-messages.tsv")));
  int samples = 0;
  std::string message;
  std::string text;
  std::string hex;
  for (std::getline(lines, text); std::getline(std::getline(std::getline(lines, message, '\t'), text, '\t'), hex);) {
    const Outcome outcome = Process({"-c", encode, DEPTHWALL_SOURCE, message, text}, "sh").wait();
    EXPECT_EQ(outcome.out, hex) << message << ": " << outcome.err;
    ++samples;
  }
  EXPECT_GE(samples, 30);
}

TEST(Released, AConfigServesARecordingsBooks) {
  const Process node({"-c", R"(cd "$1" && exec "$0" node --config node.toml)", depthwall_program(), sample("")}, "sh");
  ASSERT_TRUE(reaches(node, "XNAS closed, XBOS closed")) << node.log();
  EXPECT_THAT(run({"status", "--from", node.address(), "--format", "json"}).out,
              testing::ContainsRegex(R"("depth": ?16)"));
  EXPECT_EQ(books({sample("recording.pcap")}), read_text(sample("recording.book.csv")));
}

TEST(Released, ALayoutKeepsEverySetting) {
  using stage::View;
  const Layout layout = parse_layout(read_text(sample("layout.toml")), "layout.toml");
  EXPECT_EQ(std::tie(layout.columns, layout.rows, layout.history, layout.focus),
            std::tuple(16, 8, 30 * kMinute, Ranking::kMovers));
  ASSERT_EQ(layout.panes.size(), 2);
  const Layout::Pane& first = layout.panes[0];
  EXPECT_EQ(std::tie(first.view, first.beside, first.symbol, first.count),
            std::tuple(View::kHeatmap, View::kLadder, 1, 3));
  const Layout::Pane& second = layout.panes[1];
  EXPECT_EQ(std::tie(second.view, second.otherwise), std::tuple(View::kAuctions, View::kActive));
  EXPECT_EQ(std::tie(second.cells.left, second.cells.top, second.cells.right, second.cells.bottom),
            std::tuple(12, 1, 16, 8));
}

}  // namespace
}  // namespace depthwall::test
