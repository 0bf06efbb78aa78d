// `depthwall index`, and `book` with and without its checkpoints. They must differ in nothing but time.
#include "node/archive/parts.hpp"
#include "tests/support/archived_days.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"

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
    fs::remove_all(archive::index_folder_of(days.path_of(0)));
    EXPECT_TRUE(book(days.recording.path, "09:30:12").out == grown.out);
  }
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
