// `depthwall record` and `depthwall replay`, on loopback. Runs are small enough for the smallest socket buffer.
#include <csignal>

#include "node/archive/parts.hpp"
#include "node/archive/recorder.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class RecordAndReplay : public testing::Test {
 protected:
  [[nodiscard]] std::string simulate(const std::string& feed) const {
    EXPECT_EQ(run({"sim", "--feed", feed, "--messages", "1000", "--output", folder.path(feed)}).code, 0);
    return folder.path(feed);
  }

  [[nodiscard]] Outcome replay(const std::string& file) const {
    return run({"replay", file, "--speed", "max", "--line-a", group, "--line-b", unicast});
  }

  static Outcome books(Words source) {
    source.insert(source.begin(), {"book", "--format", "csv", "--depth", "32", "--backend", "cpu"});
    return run(source);
  }

  TempFolder folder;
  std::string group = "239.255.77.2:" + free_udp_port();
  std::string unicast = "127.0.0.1:" + free_udp_port();
};

TEST_F(RecordAndReplay, AFileReplayedToANodeAndRecordedThereKeepsItsBooks) {
  for (const std::string feed : {"itch", "iex-deep"}) {
    const std::string file = simulate(feed);
    const std::string saved = folder.path(feed + ".pcap");
    Process node({"node", "--venue", "X", "--feed", feed, "--line-a", group, "--line-b", unicast, "--record", saved,
                  "--listen", ":0", "--backend", "cpu", "--max-orders", "10000"});
    const std::string address = node.address();
    ASSERT_EQ(replay(file).code, 0);
    ASSERT_TRUE(eventually([&] { return run({"status", "--from", address}).out.find("closed") != std::string::npos; }));
    EXPECT_THAT(run({"status", "--from", address}).out, HasSubstr("replay"));
    EXPECT_THAT(node.get("/metrics"), HasSubstr(R"(socket_overflows_total{line="b",venue="X"} 0)"));
    EXPECT_EQ(books({"--from", address}).out, books({file}).out);
    EXPECT_EQ(node.stop().code, 0);
    const Outcome recorded = books({saved});
    EXPECT_EQ(recorded.code, 0) << recorded.err;
    EXPECT_EQ(recorded.out, books({file}).out);
  }
}

TEST_F(RecordAndReplay, AKilledRecorderLeavesWhatItWroteAndItsSuccessorKeepsIt) {
  const std::string file = simulate("itch");
  const Words record{"record", "--line-a", group, "--output", folder.path("day.pcap")};
  Process first(record);
  EXPECT_EQ(first.logged("recording to "), folder.path("day.pcap"));
  ASSERT_EQ(replay(file).code, 0);
  const std::string expected = books({file}).out;
  ASSERT_TRUE(eventually([&] { return books({folder.path("day.pcap")}).out == expected; }));
  first.signal(SIGKILL);
  first.wait();

  Process second(record);
  EXPECT_EQ(second.logged("recording to "), folder.path("day.0001.pcap"));
  EXPECT_EQ(second.stop().code, 0);
  const Outcome read = books({folder.path("day.pcap")});
  EXPECT_EQ(read.out, expected);
  EXPECT_EQ(read.code, 3);
  EXPECT_THAT(read.err, HasSubstr("the recording was cut at"));
}

TEST_F(RecordAndReplay, AFileThatCannotGrowEndsOnAWholePacketAndTheLossIsCounted) {
  Process record({"-c", R"(ulimit -f 20; exec "$0" record --line-a "$1" --output "$2")", depthwall_program(), group,
                  folder.path("day.pcap")},
                 "sh");
  ASSERT_FALSE(record.logged("recording to ").empty());
  ASSERT_EQ(replay(simulate("itch")).code, 0);
  const Outcome outcome = record.stop();
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("File too large"), HasSubstr("packets could not be written")));
  const Outcome read = books({folder.path("day.pcap")});
  EXPECT_THAT(read.out, HasSubstr(",B,1,"));
  EXPECT_THAT(read.err, testing::Not(HasSubstr("byte")));
  EXPECT_EQ(read.code, 3);
}

TEST_F(RecordAndReplay, ACutFileIsSentAsFarAsItGoesAndSaysSo) {
  const std::string whole = read_text(simulate("itch"));
  const Outcome outcome = replay(folder.write("cut", whole.substr(0, whole.size() - 3)));
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("sent 999 messages"));
}

class ReplayFrom : public RecordAndReplay {
 protected:
  // 2,300 messages, so about 100 in an hour after those that fill the books.
  [[nodiscard]] std::string night(const std::string& feed, const std::string& date) const {
    const std::string file = folder.path(feed + date + ".pcap");
    EXPECT_EQ(run({"sim", "--feed", feed, "--overnight", "--date", date, "--messages", "2300", "--output", file}).code,
              0);
    return file;
  }

  [[nodiscard]] Outcome from(const std::string& file, const std::string& start) const {
    return run({"replay", file, "--speed", "max", "--line-a", unicast, "--start", start});
  }

  [[nodiscard]] u64 sent_from(const std::string& file, const std::string& start) const {
    const Outcome outcome = from(file, start);
    EXPECT_EQ(outcome.code, 0) << start << ": " << outcome.err;
    return outcome.code == 0 ? std::stoull(outcome.err.substr(outcome.err.find("sent ") + 5)) : 0;
  }
};

TEST_F(ReplayFrom, ATimeAfterMidnightComesAfterTheEveningOnEveryFeed) {
  for (const std::string feed : {"itch", "iex-deep", "iex-deep-plus", "pitch", "pillar"}) {
    const std::string file = night(feed, "2026-07-15");
    const double after_midnight = sent_from(file, "02:00");
    EXPECT_NEAR(after_midnight / sent_from(file, "23:00"), 18.0 / 21, 0.02) << feed;
    EXPECT_EQ(sent_from(file, "2026-07-15T02:00"), after_midnight) << feed;
  }
}

TEST_F(ReplayFrom, SeveralDaysNeedADate) {
  const std::string second = night("itch", "2026-07-17");
  const std::string both = folder.write("both", read_text(night("itch", "2026-07-15")) + read_text(second));
  const Outcome undated = from(both, "10:00");
  EXPECT_EQ(undated.code, 2);
  EXPECT_THAT(undated.err, HasSubstr("could mean 2026-07-15 10:00:00 or 2026-07-17 10:00:00"));
  EXPECT_THAT(undated.err, testing::Not(HasSubstr("sent")));
  EXPECT_EQ(sent_from(both, "2026-07-17 10:00"), sent_from(second, "10:00"));
  const Outcome between = from(both, "2026-07-15 23:00");
  EXPECT_EQ(between.code, 3);
  EXPECT_THAT(between.err, testing::AllOf(HasSubstr("sent 2300 "), HasSubstr("says nothing of 2026-07-15 23:00:00")));
}

TEST_F(ReplayFrom, ATimeThatTheFileDoesNotCoverIsNeverASuccess) {
  const std::string file = night("itch", "2026-07-15");
  EXPECT_EQ(sent_from(file, "20:30"), 2300) << "the session had not begun";
  EXPECT_EQ(from(file, "2026-07-13 22:00").code, 3);
  const Outcome late = from(file, "2026-07-15 20:30");
  EXPECT_EQ(late.code, 1);
  EXPECT_THAT(late.err, HasSubstr("ends before --start, at 2026-07-15 20:00:00"));
  const Outcome undated = from(simulate("itch"), "2026-01-02 09:30");
  EXPECT_EQ(undated.code, 2);
  EXPECT_THAT(undated.err, HasSubstr("--date"));
}

// 3 MB of packets, in parts of 1 MiB.
class RotatedRecording : public RecordAndReplay {
 protected:
  RotatedRecording() {
    EXPECT_EQ(run({"sim", "--messages", "90000", "--output", whole}).code, 0);
    const std::string capture = read_text(whole);
    Bytes records(capture.begin() + 24, capture.end());
    for (std::size_t at = 0; at < records.size(); at += archive::first_record(ByteView(records).subspan(at)).bytes)
      store_big<2>(&records[at + kRecordHeaderBytes - 2], 0);
    archive::Recorder recorder({part(""), 1});
    recorder.hand_over(records, 0);
  }

  [[nodiscard]] std::string part(const std::string& number) const { return parts.path("day" + number + ".pcap"); }

  TempFolder parts;
  std::string whole = folder.path("whole.pcap");
};

TEST_F(RotatedRecording, ItsFirstPartItsFolderAndItsPartsInAnyOrderAllReadWhole) {
  const std::string expected = books({whole}).out;
  EXPECT_LE(std::filesystem::file_size(part("")), 1 << 20);
  ASSERT_TRUE(std::filesystem::exists(part(".0002")));
  ASSERT_EQ(Process({part(".0001")}, "gzip").wait().code, 0);
  ASSERT_EQ(Process({"--keep", part("")}, "gzip").wait().code, 0);
  std::filesystem::create_symlink(part(""), folder.path("link"));
  EXPECT_EQ(books({folder.path("link")}).out, expected);
  for (const Words& named : {Words{part("")}, {parts.path("")}, {part(".0002"), part(""), part(".0001") + ".gz"}}) {
    const Outcome outcome = books(named);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(outcome.out, expected);
  }
  EXPECT_EQ(run({"ticks", part(""), "--backend", "cpu"}).out, run({"ticks", whole, "--backend", "cpu"}).out);
}

TEST_F(RotatedRecording, AMissingPartIsNamed) {
  const Outcome later = books({part(".0002"), part(".0001")});
  EXPECT_THAT(later.err, HasSubstr("begins mid-session"));
  for (const auto& [number, path] : archive::parts_of(part(""))) {
    if (number > 1) std::filesystem::remove(path);
  }
  const Outcome outcome = books({part("")});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("in a part that is missing"));
}

// The release wrote no notes.
TEST_F(RotatedRecording, TheReleasesPartsAreJoinedByTheirNames) {
  const std::string capture = read_text(whole);
  std::size_t end = 24;
  while (end < capture.size() / 2)
    end += archive::first_record({reinterpret_cast<const u8*>(&capture[end]), capture.size() - end}).bytes;
  std::ignore = folder.write("old.0001.pcap", capture.substr(0, 24) + capture.substr(end));
  std::ignore = folder.write("old.2026.pcap", "no part");
  const Outcome outcome = books({folder.write("old.pcap", capture.substr(0, end))});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, books({whole}).out);
}

}  // namespace
}  // namespace depthwall::test
