// Files and bytes of the first release, which every later one must take whole. The samples beside this never change.
#include "common/link/venue_image.hpp"
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/services.hpp"
#include "wall/layout.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

std::string sample(const std::string& name) { return DEPTHWALL_SOURCE "/tests/released/" + name; }

Frame decoded(const Bytes& bytes) {
  Frame frame{};
  EXPECT_EQ(decode_frame(bytes, frame), "");
  return frame;
}

TEST(Released, LinkFramesAreReadAndWrittenAlike) {
  const Bytes snapshot_bytes = read_bytes(sample("snapshot-v4.frame"));
  const Frame snapshot = decoded(snapshot_bytes);
  VenueImage image(snapshot.header.info);
  ASSERT_TRUE(image.apply(snapshot.records));
  EXPECT_EQ(image.checksum(), snapshot.header.checksum);
  EXPECT_EQ(image.snapshot(snapshot.header, 4), snapshot_bytes);

  const Bytes update_bytes = read_bytes(sample("update-v4.frame"));
  const auto [header, records] = decoded(update_bytes);
  ASSERT_TRUE(image.apply(records));
  EXPECT_EQ(image.checksum(), header.checksum);
  EXPECT_EQ(encode_frame(header, records, 4), update_bytes);

  const VenueInfo& info = header.info;
  EXPECT_EQ(image.name(), "XNAS");
  EXPECT_EQ(std::tie(header.number, header.session, header.restarts, header.hops), std::tuple(9, 99, 1, 2));
  EXPECT_EQ(std::tie(info.epoch, info.sequence, info.messages, info.messages_lost), std::tuple(5, 1202, 1300, 2));
  EXPECT_EQ(std::tie(info.feed, info.origin, info.state), std::tuple(Feed::kPitch, Origin::kReplay, State::kLive));
  const SymbolImage& abc = *image.by_name().find("ABC")->second;
  EXPECT_THAT(abc.ladder(kBid), ElementsAre(Level{10 * kDollar, 100, 3, 0}));
  EXPECT_THAT(abc.ladder(kAsk), ElementsAre(Level{12 * kDollar, 30, 1, 0}));
  EXPECT_EQ(std::tie(abc.halted, abc.volume, abc.prior_close), std::tuple(true, 14, 9 * kDollar));
  EXPECT_TRUE(abc.turnover == Turnover{149} * kDollar);
  EXPECT_EQ(abc.imbalance.value_or(Notice{}).imbalance, 40);
}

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
