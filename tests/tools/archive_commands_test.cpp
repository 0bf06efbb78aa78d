// A node's archive, through the commands that write and read it.
#include <sys/resource.h>

#include <csignal>

#include "tests/support/archived_days.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/exported_rows.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Outcome exported(const std::string& path, const std::string& schema) {
  return run({"export", path, "--schema", schema, "--backend", "cpu", "--max-orders", "10000"});
}

std::vector<Words> rows_of(const std::string& csv) {
  std::vector<Words> rows;
  std::istringstream lines(csv.substr(csv.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) rows.push_back(cells_in(line));
  return rows;
}

// The shares that `orders` leaves at each symbol, side and price, against those of `book`.
void expect_orders_give_books(const std::vector<Words>& orders, const std::string& path) {
  std::map<Words, std::pair<Words, i64>> resting;  // By symbol and id.
  for (const Words& row : orders) {
    const std::string& action = row[6];
    if (action == "clear") {
      std::erase_if(resting, [&](const auto& order) { return order.first[0] == row[2]; });
      continue;
    }
    auto& [level, shares] = resting[{row[2], row[8]}];
    const i64 given = std::stoll(row[10]);
    if (action == "add" || action == "modify") level = {row[2], row[7], row[9]};
    shares = action == "add" || action == "modify" ? given : shares - given;
  }
  std::map<Words, i64> summed;
  for (const auto& [id, order] : resting) {
    if (order.second != 0) summed[order.first] += order.second;
  }
  std::map<Words, i64> printed;
  for (const Words& row : rows_of(run({"book", path, "--depth", "all", "--format", "csv", "--backend", "cpu"}).out))
    printed[{row[0], row[1], row[3]}] = std::stoll(row[4]);
  EXPECT_GT(printed.size(), 20);
  EXPECT_EQ(summed, printed);
}

class ArchiveExports : public OnBackend {};

TEST_P(ArchiveExports, OrdersGoOnFromEachSnapshotAndTicksStayMarked) {
  for (const Feed feed : {Feed::kItch, Feed::kPitch, Feed::kPillar}) {
    SCOPED_TRACE(test_name(feed));
    ArchivedDays days(feed, {}, {false, true});
    days.run_until(0, 2 * kSecond);
    days.start_node();
    days.run_until(0, 6 * kSecond);
    days.network.is_connected = false;
    days.run_until(0, 7 * kSecond);
    days.network.is_connected = true;
    days.run_until(0, 12 * kSecond);
    days.node.reset();

    const Outcome orders = run({"export", days.recording.path, "--schema", "orders", "--backend", GetParam()});
    EXPECT_EQ(orders.code, 3);
    EXPECT_THAT(orders.err, HasSubstr("are a snapshot's"));
    const std::vector<Words> rows = rows_of(orders.out);
    ASSERT_FALSE(rows.empty());
    for (const Words& row : rows) EXPECT_EQ(row[3] == "0", row[4] == "incomplete") << testing::PrintToString(row);
    EXPECT_EQ(rows.back()[1], "X");
    expect_orders_give_books(rows, days.recording.path);

    const Outcome ticks = exported(days.recording.path, "ticks");
    EXPECT_EQ(ticks.code, 3);
    EXPECT_THAT(ticks.err, HasSubstr("not used here"));
    EXPECT_THAT(ticks.out, Not(HasSubstr(",live,")));
  }
}

DW_TEST_ON(ArchiveExports, "cpu", "gpu");

TEST(ArchiveFolders, AMomentOfAnyDayIsOneCommandAndDaysExportInTurn) {
  ArchivedDays days(Feed::kIexDeep, {.loss_percent = 10}, {true, false});
  days.start_node();
  days.run_until(1, 5 * kSecond);
  days.node.reset();
  const auto at = [](const std::string& path, const std::string& time) {
    return run({"book", path, "--at", time, "--format", "csv", "--backend", "cpu"});
  };
  for (const u32 day : {0, 1}) {
    const Outcome outcome = at(days.recording.path, format_date(ArchivedDays::day(day).date()) + " 09:30:03");
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(outcome.out, at(days.path_of(day), "09:30:03").out);
  }
  EXPECT_EQ(at(days.recording.path, "09:30:03").code, 2);
  const Outcome trades = exported(days.recording.path, "trades");
  EXPECT_EQ(trades.code, 0) << trades.err;
  EXPECT_THAT(trades.out, testing::AllOf(HasSubstr("\n2026-01-05T"), HasSubstr("\n2026-01-06T")));
}

TEST(ArchiveFolders, AMomentOnEveryVenueIsTheSumOfTheirBooks) {
  const TempFolder folder;
  std::map<Words, u64> sums;
  const auto levels_at = [](const std::string& path) {
    const Outcome outcome =
        run({"book", path, "--at", "09:30:03", "--depth", "all", "--format", "csv", "--backend", "cpu"});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return rows_of(outcome.out);
  };
  for (const Feed feed : {Feed::kItch, Feed::kPitch, Feed::kIexDeep}) {
    ArchivedDays days(feed, {.loss_percent = 10}, {true, false});
    days.venue = test_name(feed);
    days.recording.path = folder.path("archive/");
    days.start_node();
    days.run_until(0, 6 * kSecond);
    days.node.reset();
    for (const Words& row : levels_at(days.path_of(0))) sums[{row[0], row[1], row[3]}] += std::stoull(row[4]);
  }
  std::map<Words, u64> printed;
  for (const Words& row : levels_at(folder.path("archive"))) printed[{row[0], row[1], row[3]}] = std::stoull(row[4]);
  EXPECT_GT(printed.size(), 20);
  EXPECT_EQ(printed, sums);
}

TEST(ArchiveFolders, ARestartWithoutAReloadRepeatsNoTrade) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    std::array<std::vector<Words>, 2> trades;
    for (const bool restarts : {false, true}) {
      ArchivedDays days(feed, {}, {true, false});
      days.recording.skips_reload = true;
      days.start_node();
      days.run_until(0, 3 * kSecond);
      if (restarts) days.node.reset();
      days.run_until(0, 4 * kSecond);
      if (restarts) days.start_node();
      days.run_until(0, 9 * kSecond);
      days.node.reset();
      const Outcome outcome = exported(days.recording.path, "trades");
      EXPECT_EQ(outcome.code, 0) << outcome.err;
      std::vector<Words>& rows = trades.at(restarts ? 1 : 0) = rows_of(outcome.out);
      for (Words& row : rows) row[5].clear();  // When it was received.
      std::ranges::sort(rows);
    }
    EXPECT_GT(trades[0].size(), 10);
    EXPECT_EQ(trades[1], trades[0]);
  }
}

TEST(ArchiveFolders, ARunThatFetchedTheDayAgainOnOtherLinesIsNotExportedTwice) {
  ArchivedDays days(Feed::kPitch, {}, {true, false});
  days.start_node();
  days.run_until(0, 4 * kSecond);
  days.node.reset();
  days.start_node(1);
  days.run_until(0, 7 * kSecond);
  days.node.reset();
  const Outcome outcome = exported(days.recording.path, "trades");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("rows would repeat"));
}

class RecordingNodes : public testing::Test {
 protected:
  [[nodiscard]] Words node(const Words& more) const {
    return Words{"node",     "--venue", "X",         "--feed", "itch",         "--line-a", line,
                 "--listen", ":0",      "--backend", "cpu",    "--max-orders", "100000"} +
           more;
  }

  TempFolder folder;
  std::string line = "127.0.0.1:" + free_udp_port();
  std::string archive = folder.path("archive/");
};

TEST_F(RecordingNodes, AKilledNodeComesBackWithItsBooksAndNoLoginIsSaved) {
  const std::string server = local_address(bind_socket({}, SOCK_STREAM)).text();
  const Words repairs{"--snapshot", server, "--credentials",
                      folder.write("login", "user = desk77\npassword = secret99\n")};
  std::filesystem::permissions(folder.path("login"), std::filesystem::perms::owner_read);
  const Process sim(Words{"sim", "--line-a", line, "--messages", "4000", "--skip", "2000", "--linger", "600"} +
                    repairs);
  const Words flags = node(repairs + Words{"--record", archive});
  Process first(flags);
  ASSERT_TRUE(reaches(first, "X closed"));
  const std::string expected = books({"--from", first.address()});
  ASSERT_TRUE(eventually([&] { return run({"book", archive, "--backend", "cpu"}).code == 0; }));
  first.signal(SIGKILL);
  first.wait();
  const Outcome cut = run({"book", archive, "--backend", "cpu"});
  EXPECT_EQ(cut.code, 3);
  EXPECT_THAT(cut.err, HasSubstr("the recording was cut at"));

  Process second(flags);
  ASSERT_TRUE(reaches(second, "X closed"));
  EXPECT_EQ(books({"--from", second.address()}), expected);
  EXPECT_THAT(second.log(), HasSubstr("reloaded"));
  EXPECT_GT(Scrape(second).sum("archive_bytes"), 10'000);
  EXPECT_EQ(second.stop().code, 0);
  for (const auto& part : std::filesystem::directory_iterator(archive))
    EXPECT_THAT(read_text(part.path()), testing::AllOf(Not(HasSubstr("desk77")), Not(HasSubstr("secret99"))));
}

TEST_F(RecordingNodes, AFullDiskCostsOnlyTheRecordingAndBothSaySo) {
  Process full(node({"--record", archive}));
  ASSERT_FALSE(full.address().empty());
  const rlimit small{10'000, 10'000};  // Only now, since UCX needs large files to start.
  ASSERT_EQ(prlimit(full.id(), RLIMIT_FSIZE, &small, nullptr), 0);
  ASSERT_EQ(run({"sim", "--line-a", line, "--messages", "1000"}).code, 0);
  ASSERT_TRUE(reaches(full, "X closed"));
  const Outcome stopped = full.stop();
  EXPECT_EQ(stopped.code, 3);
  EXPECT_THAT(stopped.err, HasSubstr("packets could not be written"));
  const Outcome read = run({"book", archive, "--backend", "cpu"});
  EXPECT_EQ(read.code, 3);
  EXPECT_THAT(read.err, HasSubstr("full"));
}

TEST_F(RecordingNodes, FlagsThatNeedAFolderOrARecordingAreRefused) {
  for (const Words& flags : {Words{"--keep-days", "3", "--record", folder.path("day.pcap")}, {"--record-compress"}})
    EXPECT_THAT(run(node(flags)).err, HasSubstr("--record"));
  EXPECT_THAT(run(node({"--record", folder.write("file", "x") + "/below/"})).err, HasSubstr("cannot write"));
}

}  // namespace
}  // namespace depthwall::test
