// `depthwall index`, and what reads with and without its checkpoints. They must differ in nothing but time.
#include <nlohmann/json.hpp>

#include "node/archive/parts.hpp"
#include "node/capture/replayer.hpp"
#include "node/index/shortcut.hpp"
#include "tests/support/archived_days.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/dbn_files.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/process.hpp"
#include "tests/support/table_figures.hpp"

namespace depthwall::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kUsed = "by its index";

class Indexes : public testing::Test {
 protected:
  static Words tables() { return {"--max-orders", "100000", "--max-levels", "100000"}; }

  static Outcome book(const std::string& path, const std::string& at, const Words& more = {}) {
    return run(Words{"book", path, "--depth", "all", "--backend", "cpu"} + tables() + more +
               (at.empty() ? Words{} : Words{"--at", at}));
  }

  static Outcome index(const std::string& path, u64 every) {
    return run(Words{"index", path, "--every", std::to_string(every)} + tables());
  }

  static void expect_same_books(const std::string& path, u64 every, const Words& times) {
    std::vector<Outcome> before;
    for (const std::string& at : times) before.push_back(book(path, at));
    const Outcome indexed = index(path, every);
    ASSERT_EQ(indexed.code, 0) << indexed.err;
    EXPECT_THAT(indexed.out, Not(HasSubstr(" 0 checkpoints"))) << indexed.err;
    for (std::size_t place = 0; place < times.size(); ++place) {
      const Outcome after = book(path, times[place]);
      EXPECT_THAT(after.err, HasSubstr(kUsed)) << times[place];
      EXPECT_EQ(after.code, before[place].code) << times[place] << after.err;
      EXPECT_TRUE(after.out == before[place].out) << times[place];
    }
  }

  // Leaves the capture indexed.
  static void expect_same_results(const std::string& path, u64 every, const std::vector<Words>& commands) {
    std::vector<Outcome> before(commands.size());
    std::ranges::transform(commands, before.begin(), run);
    ASSERT_THAT(index(path, every).out, testing::AllOf(HasSubstr("checkpoints"), Not(HasSubstr(" 0 checkpoints"))));
    for (std::size_t at = 0; at < commands.size(); ++at) {
      SCOPED_TRACE(testing::PrintToString(commands[at]));
      const Outcome after = run(commands[at]);
      EXPECT_THAT(after.err, HasSubstr(kUsed));
      EXPECT_EQ(after.code, before[at].code) << after.err;
      EXPECT_LT(after.code, 1) << after.err;
      EXPECT_TRUE(after.out == before[at].out);
    }
  }

  static std::vector<Words> exports(const std::string& path, const Words& schemas, const Words& flags) {
    std::vector<Words> commands;
    for (const std::string& schema : schemas)
      commands.push_back(Words{"export", path, "--schema", schema} + tables() + flags);
    return commands;
  }

  [[nodiscard]] std::string night(const std::string& name, const Words& flags) const {
    EXPECT_EQ(run(Words{"sim", "--overnight", "--output", folder.path(name)} + flags).code, 0);
    return folder.path(name);
  }

  TempFolder folder;
};

TEST_F(Indexes, AFileOfMessagesGivesTheSameBooksAtEveryTime) {
  const std::string plain = night("2026-01-02.itch", {"--messages", "100000", "--halt-every", "7000"});
  ASSERT_EQ(Process({"--keep", "--fast", plain}, "gzip").wait().code, 0);
  expect_same_books(plain, 10'000, {"21:30", "23:59:59.9", "2026-01-02 03:00", "12:00:00.5", "19:59", "20:30", ""});
  expect_same_books(plain + ".gz", 10'000, {"12:00"});
  EXPECT_THAT(index(plain, 10'000).out, HasSubstr("up to date"));
}

// A capture's first 16 MiB are read to learn its addresses, so its checkpoints come after those.
TEST_F(Indexes, ACaptureOfEveryFeedGivesTheSameBooks) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    const std::string name(name_of(feed));
    expect_same_books(night(name + ".pcap", {"--feed", name, "--messages", "260000"}), 10'000, {"19:00"});
  }
}

TEST_F(Indexes, AnArchiveOfEveryFeedGivesTheSameBooksAsItGrows) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    ArchivedDays days(feed, {.loss_percent = 10}, {true, true});
    days.recording.compresses = static_cast<u8>(feed) % 2 == 0;
    days.start_node();
    days.run_until(0, 8 * kSecond);
    days.kill_node(0);
    expect_same_books(days.recording.path, 300, {"09:30:05"});

    days.start_node();
    days.run_until(0, ArchivedDays::kLength + kSecond);
    days.node.reset();
    const Outcome grown = book(days.recording.path, "09:30:12");
    EXPECT_THAT(grown.err, HasSubstr(kUsed));
    expect_same_books(days.recording.path, 300, {"09:30:12", ""});
    EXPECT_THAT(book(days.recording.path, "").err, HasSubstr("cut short"));
    fs::remove_all(archive::index_folder_of(days.path_of(0)));
    EXPECT_TRUE(book(days.recording.path, "09:30:12").out == grown.out);
  }
}

class IndexesOn : public Indexes, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && find_gpus().gpus.empty()) GTEST_SKIP() << "needs a GPU: " << find_gpus().why_empty;
  }
};

TEST_P(IndexesOn, EverySchemaExportsTheSameRows) {
  const std::string file = night("2026-01-02.itch", {"--messages", "50000", "--halt-every", "900"});
  expect_same_results(file, 4000,
                      exports(file, {"orders", "trades", "ticks", "bars", "status", "imbalances"},
                              {"--start", "12:00:30", "--end", "15:00", "--backend", GetParam()}));
}

TEST_P(IndexesOn, AStillHasTheSameBooksVolumeAndBars) {
  const std::string file = night("2026-01-02.itch", {"--messages", "30000"});
  const std::string layout = folder.write("layout.toml", R"(
      pane = [{view = "candles", count = 2, beside = "ladder", at = [0, 0, 8, 12]}, {view = "movers", at = [8, 0, 4, 12]}])");
  const auto still = [&](const std::string& name) {
    return run(Words{"wall", "--file", file, "--at", "15:00", "--size", "960x540", "--headless", "--layout", layout,
                     "--backend", GetParam(), "--screenshot", folder.path(name)} +
               tables());
  };
  ASSERT_EQ(still("whole.png").code, 0);
  ASSERT_EQ(index(file, 4000).code, 0);
  const Outcome indexed = still("indexed.png");
  EXPECT_EQ(indexed.code, 0) << indexed.err;
  EXPECT_THAT(indexed.err, HasSubstr(kUsed));
  EXPECT_TRUE(Picture(folder.path("indexed.png")).pixels == Picture(folder.path("whole.png")).pixels);
}

DW_TEST_ON(IndexesOn, "cpu", "gpu");

TEST_F(Indexes, AnArchiveOfEveryFeedExportsTheSameRows) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    ArchivedDays days(feed, {.loss_percent = 10}, {true, false});
    days.start_node();
    days.run_until(0, 9 * kSecond);
    days.node.reset();
    const Words flags{"--start", "09:30:06", "--backend", "cpu"};
    expect_same_results(days.path_of(0), 300, exports(days.path_of(0), {"orders", "trades", "ticks"}, flags));
  }
}

TEST_F(Indexes, ABreakInSoupBinTcpFindsItsTradeBeforeTheCheckpoint) {
  Messages day{Itch{.time = 9 * kHour}.start('S').letter('O'), Itch{.time = 9 * kHour}.directory()};
  for (u64 id = 1; id <= 20'000; ++id)
    day.push_back(Itch{.time = 10 * kHour + static_cast<Nanos>(id) * kSecond}.hidden(id, 5000, id));
  day.push_back(Itch{.time = 16 * kHour}.broken(77));
  const std::string file = folder.write("2026-01-02.soup", soup_file(day));
  const std::vector<Words> commands = exports(file, {"trades"}, {"--start", "15:59", "--backend", "cpu"});
  expect_same_results(file, 2000, commands);
  EXPECT_THAT(run(commands[0]).out, HasSubstr(",0.5000,77,,break,77"));
}

TEST_F(Indexes, AFileCutFromMidSessionIsStillMarkedFromItsFirstUnknownOrder) {
  Messages day;
  for (u64 id = 1; id <= 20'000; ++id)
    day.push_back(Itch{.time = 10 * kHour + static_cast<Nanos>(id) * kSecond}.add(id, 'B', 1, 5000));
  day.push_back(Itch{2, "XYZ", 16 * kHour}.remove(777'777));
  day.push_back(Itch{.time = 16 * kHour + kSecond}.remove(1));
  const std::string file = folder.write("2026-01-02.itch", binary_file(day));
  ASSERT_THAT(index(file, 2000).out, Not(HasSubstr(" 0 checkpoints")));
  const Outcome outcome = run(exports(file, {"orders"}, {"--start", "15:59", "--backend", "cpu"})[0]);
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, HasSubstr(",ABC,20002,incomplete,"));
}

TEST_F(Indexes, ADbnFileGivesTheSameBooksAndRows) {
  std::vector<Mbo> records;
  for (u32 id = 1; id <= 12'000; ++id) {
    const Nanos time = kDbnMorning + id * kSecond;
    const u32 instrument = 1 + id % 3;  // The third is named only by the record before them.
    records.push_back(
        {'A', id % 2 == 0 ? 'B' : 'A', id, id, (id % 2 == 0 ? 40 : 60) * kDollar, Mbo::kLast, instrument, time});
    if (id > 30) records.push_back({'C', id % 2 == 0 ? 'B' : 'A', id - 30, id - 30, 0, Mbo::kLast, instrument, time});
  }
  const DbnFile dbn;
  const std::string file = folder.write(
      "day.dbn", Bytes(Fields().raw(dbn.metadata()).raw(dbn.mapping_record(3, "LATE")).raw(dbn.records(records))));
  std::vector<Words> commands = exports(file, {"orders", "ticks"}, {"--start", "13:00", "--backend", "cpu"});
  commands.push_back(Words{"book", file, "--at", "12:30", "--backend", "cpu"} + tables());
  expect_same_results(file, 2000, commands);
}

TEST_F(Indexes, AReplaySendsTheSamePacketsFromItsStart) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    ArchivedDays days(feed, {}, {true, false});
    days.start_node();
    days.run_until(0, 9 * kSecond);
    days.node.reset();
    ASSERT_EQ(index(days.path_of(0), 300).code, 0);
    const archive::IndexedCapture capture{days.path_of(0)};
    const Nanos start = ArchivedDays::day(0).unix_start() + 7 * kSecond;
    const auto shortcut = archive::Shortcut::find(capture, [&](const archive::Index& /*index*/) {
      return archive::Shortcut::Wanted{start - Replayer::kLead, kNever, archive::Shortcut::Past::kPlace};
    });
    if (!shortcut) FAIL() << "no checkpoint";
    std::array<Messages, 2> sent;
    for (Messages& packets : sent) {
      Replayer replayer(capture.open(), 1,
                        [&](ByteView packet, u32) { packets.emplace_back(packet.begin(), packet.end()); });
      replayer.start_at({.time_of_day = new_york_time_of_day(start)}, start);
      if (&packets != sent.data()) replayer.resume(*shortcut->checkpoint(), span_of(shortcut->index()));
      while (!replayer.finished()) replayer.step(kHour);
      EXPECT_THAT(replayer.suspicions(), testing::IsEmpty());
    }
    EXPECT_GT(sent[0].size(), 50);
    EXPECT_TRUE(sent[1] == sent[0]);
    const Outcome outcome = run(
        {"replay", capture.path, "--start", "09:30:07", "--speed", "max", "--line-a", "127.0.0.1:" + free_udp_port()});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(kUsed));
  }
}

TEST_F(Indexes, ARestartedNodeBeginsFromOneAndHasTheSameVolumeAndBars) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    std::array<std::map<std::string, std::pair<u64, std::size_t>>, 2> traded;
    for (const bool is_indexed : {false, true}) {
      ArchivedDays days(feed, {}, {true, true});
      days.engine.orders_max = days.engine.levels_max = 100'000;
      days.engine.depth = kDepthDefault;
      days.start_node();
      days.run_until(0, 8 * kSecond);
      days.kill_node(0);
      if (is_indexed) index(days.path_of(0), 300);
      days.start_node();
      const auto shortcut = archive::Shortcut::for_reload(days.node->source(), days.engine);
      ASSERT_EQ(shortcut.has_value(), is_indexed);
      if (shortcut) shortcut->begin(*days.node);
      days.run_until(0, 11 * kSecond);
      EXPECT_EQ(days.node->state(days.now), State::kLive);
      EXPECT_TRUE(books_of(days.node->engine()) == books_of(days.sound->engine()));
      EXPECT_EQ(days.node->feed_messages(), days.sound->feed_messages());
      EXPECT_FALSE(days.node->has_skipped_messages());

      bench::Drain frames({}, kDepthDefault, 1 << 20, true);
      while (!frames.step(days.node->engine())) {
      }
      for (const auto& [name, symbol] : frames.settle().by_name())
        traded.at(is_indexed ? 1 : 0)[name] = {symbol->totals().day.volume, bars_of(*symbol).size()};
    }
    EXPECT_GT(traded[0].begin()->second.second, 3);
    EXPECT_EQ(traded[1], traded[0]);
  }
}

TEST_F(Indexes, ASimulatedLineStaysUndatedThroughARestart) {
  const std::string line = "127.0.0.1:" + free_udp_port();
  const Words flags = Words{"node",
                            "--venue",
                            "X",
                            "--feed",
                            "itch",
                            "--line-a",
                            line,
                            "--listen",
                            ":0",
                            "--backend",
                            "cpu",
                            "--record",
                            folder.path("archive/")} +
                      tables();
  const auto status_at_close = [](const Process& node) {
    std::string status;
    EXPECT_TRUE(eventually([&] {
      status = run({"status", "--from", node.address(), "--format", "json"}).out;
      return status.find("closed") != std::string::npos;
    }));
    return nlohmann::json::parse(status)["venues"][0];
  };
  Process first(flags);
  ASSERT_FALSE(first.address().empty());
  ASSERT_EQ(run({"sim", "--line-a", line, "--messages", "2000", "--rate", "2000"}).code, 0);
  const nlohmann::json before = status_at_close(first);
  first.stop();
  ASSERT_EQ(index(folder.path("archive"), 300).code, 0);
  const Process second(flags);
  EXPECT_EQ(status_at_close(second).at("date"), before.at("date"));
  EXPECT_THAT(second.log(), HasSubstr(kUsed));
}

TEST_F(Indexes, OneThatIsStaleDamagedOrForOtherFlagsCostsOnlyTime) {
  const std::string file = night("2026-01-02.itch", {"--messages", "50000"});
  const std::string right = book(file, "12:00").out;
  ASSERT_EQ(index(file, 10'000).code, 0);
  EXPECT_THAT(book(file, "12:00", {"--market", "bx"}).err, Not(HasSubstr(kUsed)));
  for (const char* ending : {".checkpoint", ""}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(archive::index_folder_of(file))) {
      std::string bytes = read_text(entry.path());
      bytes[bytes.size() / 2] ^= 1;
      if (entry.path().extension() == ending) std::ofstream(entry.path()) << bytes;
    }
    const Outcome outcome = book(file, "12:00");
    EXPECT_EQ(outcome.code, 0);
    EXPECT_THAT(outcome.err, HasSubstr("damaged"));
    EXPECT_TRUE(outcome.out == right);
  }

  ASSERT_EQ(index(file, 10'000).code, 0);
  const std::string other = night("2026-01-02.itch", {"--messages", "50000", "--seed", "2"});
  const Outcome stale = book(other, "12:00");
  EXPECT_THAT(stale.err, HasSubstr("out of date"));
  EXPECT_FALSE(stale.out == right);
}

TEST_F(Indexes, AFlawAfterTheTimeIsStillReported) {
  const std::string whole = read_text(night("2026-01-02.itch", {"--messages", "50000"}));
  const std::string cut = folder.write("2026-01-02.itch", whole.substr(0, whole.size() - 3));
  EXPECT_THAT(index(cut, 10'000).err, HasSubstr("cut short"));
  const Outcome outcome = book(cut, "12:00");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(kUsed), HasSubstr("cut short")));
  EXPECT_EQ(outcome.code, 3);
}

TEST_F(Indexes, AFolderIsFollowedFromBeforeItsFirstFile) {
  Process follower(Words{"index", folder.path(""), "--follow", "1", "--every", "10000"} + tables());
  ASSERT_FALSE(follower.logged("holds no ").empty());
  const std::string file = night("2026-01-02.itch", {"--messages", "50000"});
  EXPECT_TRUE(eventually([&] { return book(file, "12:00").err.find(kUsed) != std::string::npos; }));
  EXPECT_EQ(follower.stop().code, 0);
}

TEST_F(Indexes, WhatCannotBeIndexedIsNamed) {
  EXPECT_EQ(run({"index"}).code, 2);
  const Outcome outcome = run({"index", "-", folder.write("notes.txt", "hello")});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("a pipe"), HasSubstr("looks like text")));
}

}  // namespace
}  // namespace depthwall::test
