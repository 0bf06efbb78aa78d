// A replay's pause, speed and seeks, against the same files read to one time.
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "common/base/error.hpp"
#include "node/index/indexer.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/playback_rig.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

Nanos at(const std::string& time) {
  return new_york_instant(parse_date("2026-01-02", ""), parse_time_of_day(time, ""));
}

// Five minutes from 09:30.
replay::ReplayFile simulate(const TempFolder& folder, const std::string& name, const std::string& feed = "itch",
                            int rate = 20) {
  const Outcome outcome = run({"sim", "--feed", feed, "--messages", std::to_string(300 * rate), "--rate",
                               std::to_string(rate), "--output", folder.path(name)});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  return replay_file(folder.path(name));
}

void index(const replay::ReplayFile& file) {
  const auto outcome = archive::update_index(file.capture, {.every = 8000}, [](const Ingest&, Nanos) {});
  ASSERT_GT(outcome.index.checkpoints_size(), 0);
}

void expect_as_still(PlaybackRig& rig, const replay::ReplayFile& file, Nanos instant) {
  SCOPED_TRACE(format_instant(instant));
  rig.seek(instant);
  EXPECT_EQ(rig.playback.position().now, instant);
  EXPECT_EQ(rig.info().time, instant);
  EXPECT_EQ(rig.info().state, State::kLive);
  const auto [text, shapes] = rig.books();
  StillRig still(file, instant, rig.board.shown());
  const auto [stills_text, stills_shapes] = still.books();
  EXPECT_GT(shapes.size(), 10);
  EXPECT_EQ(text, stills_text);
  EXPECT_TRUE(shapes == stills_shapes);
}

TEST(Playback, AThinFileHasTheRightHeatInEveryColumnHoweverFastItIsPlayed) {
  Messages adds;
  for (u32 second = 0; second < 50; ++second)
    adds.push_back(Itch{.time = 10 * kHour + second * kSecond}.add(second + 1, 'B', 100 * (second + 1), 100'000));
  const TempFolder folder;
  PlaybackRig rig({replay_file(folder.write("2026-01-02.itch", binary_file(adds)))});
  rig.seek(at("10:00:01"));
  rig.playback.set_speed(0);
  rig.playback.set_paused(false);
  rig.run_until([&] { return rig.playback.finished(); });
  const auto past = rig.past();
  for (u64 second = 2; second < 49; ++second) {
    const stage::HeatColumn& column =
        past->heat.at((at("10:00:00.5") + static_cast<Nanos>(second) * kSecond) / past->heat.interval);
    EXPECT_EQ(std::ranges::max(column.codes), stage::heat_code(50 * (second + 1) * (second + 2))) << second;
  }
}

class PlaybackOf : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(PlaybackOf, ASeekEitherWayHasTheBooksCandlesAndVolumeOfThatTime) {
  const TempFolder folder;
  const replay::ReplayFile file = simulate(folder, GetParam().second, GetParam().first);
  PlaybackRig rig({file});
  for (const char* time : {"09:34:00.5", "09:32:10.25", "09:32:11.25"}) expect_as_still(rig, file, at(time));
}

INSTANTIATE_TEST_SUITE_P(, PlaybackOf,
                         testing::Values(std::pair("itch", "2026-01-02.itch"), std::pair("itch", "day.pcap"),
                                         std::pair("iex-deep-plus", "day.pcap"), std::pair("pitch", "day.pcap"),
                                         std::pair("pillar", "day.pcap")),
                         [](const auto& info) { return std::to_string(info.index); });

class Replay : public testing::Test {
 protected:
  static Bytes order(const std::string& time, u64 id, u32 price = 100'000) {
    return Itch{.time = parse_time_of_day(time, "")}.add(id, 'B', 100, price);
  }

  [[nodiscard]] replay::ReplayFile file_of(const Messages& messages, const std::string& venue = "ONE") const {
    return replay_file(folder.write(venue + "-2026-01-02.itch", binary_file(messages)), venue);
  }

  TempFolder folder;
  Messages morning{order("10:00", 1), order("10:00:05", 2), order("10:00:10", 3), order("10:30", 4), order("11:00", 5)};
};

TEST_F(Replay, ItKeepsItsSpeedAndIsNotStaleWhilePaused) {
  PlaybackRig rig({file_of(morning)});
  EXPECT_EQ(std::pair(rig.playback.position().first, rig.playback.position().last),
            std::pair(at("10:00"), at("11:00")));
  rig.playback.set_paused(false);
  rig.rest();
  rig.wait(6 * kSecond);
  EXPECT_EQ(rig.info().messages, 2);

  rig.playback.set_paused(true);
  const Nanos paused_at = rig.playback.position().now;
  EXPECT_NEAR(to_seconds(paused_at - at("10:00")), 6, 0.1);
  rig.wait(kHour);
  EXPECT_EQ(std::tuple(rig.info().state, rig.info().time, rig.info().messages), std::tuple(State::kLive, paused_at, 2));

  rig.playback.set_speed(600);
  rig.playback.set_paused(false);
  rig.rest();
  rig.wait(4 * kSecond);
  EXPECT_EQ(rig.info().messages, 4);
}

TEST_F(Replay, AfterItsEndItCanSeekBackAndKeepsOneMirror) {
  PlaybackRig rig({file_of(morning)});
  const stage::Mirror* mirror = rig.board.market().sources()[0].mirror;
  rig.playback.set_speed(kFlatOut);
  rig.playback.set_paused(false);
  rig.run_until([&] { return rig.playback.finished(); });
  rig.rest();
  EXPECT_EQ(std::pair(rig.info().state, rig.playback.position().now), std::pair(State::kClosed, at("11:00")));

  rig.playback.set_paused(true);
  rig.playback.seek(at("10:30"));
  rig.step();
  EXPECT_TRUE(rig.playback.position().is_seeking);
  EXPECT_EQ(rig.info().state, State::kRecovering);
  rig.seek(at("10:00:05"));  // Before the first has landed.
  EXPECT_EQ(std::pair(rig.info().state, rig.info().messages), std::pair(State::kLive, u64{2}));
  EXPECT_FALSE(rig.playback.finished());
  EXPECT_EQ(rig.board.market().sources()[0].mirror, mirror);

  rig.seek(at("15:00"));
  EXPECT_EQ(std::pair(rig.info().messages, rig.playback.position().now), std::pair(u64{5}, at("11:00")));
}

TEST_F(Replay, AStepPlaysOnWithoutOpeningTheFileAgain) {
  const replay::ReplayFile file = file_of(morning);
  PlaybackRig rig({file});
  std::filesystem::remove(file.capture.path);
  rig.playback.seek(at("10:01"));
  rig.run_until([&] {
    EXPECT_EQ(rig.info().state, State::kLive);
    return !rig.playback.position().is_seeking;
  });
  EXPECT_EQ(rig.info().messages, 3);
  EXPECT_THROW(rig.seek(at("10:00:30")), Failure);
}

TEST_F(Replay, FilesStayInStep) {
  PlaybackRig rig({file_of(morning), file_of({order("10:20", 1), order("10:40", 2), order("11:00", 3)}, "TWO")});
  const auto messages = [&] { return std::pair(rig.info(0).messages, rig.info(1).messages); };
  rig.seek(at("10:45"));
  EXPECT_EQ(messages(), std::pair(u64{4}, u64{2}));
  EXPECT_EQ(rig.info(0).time, rig.info(1).time);
  rig.seek(at("10:19:59"));
  EXPECT_EQ(messages(), std::pair(u64{3}, u64{0}));
  EXPECT_EQ(rig.info(1).state, State::kRecovering);
  rig.playback.set_paused(false);
  rig.rest();
  rig.wait(2 * kSecond);
  EXPECT_EQ(messages(), std::pair(u64{3}, u64{1}));
}

TEST_F(Replay, AStrayStampHoldsUpNothing) {
  morning[1] = order("15:00", 2);
  PlaybackRig rig({file_of(morning)});
  rig.seek(at("10:00:20"));
  EXPECT_EQ(rig.info().messages, 3);
}

TEST_F(Replay, ATimeThatACaptureLacksIsStale) {
  Fields file = Fields().raw(pcap({}));
  for (const auto& [sequence, time] : {std::pair(1, "10:00"), {2, "10:10"}, {9, "10:20"}}) {
    const Bytes frame = ethernet(udp(mold_packet(sequence, Messages{order(time, sequence)}, "DAY1")));
    file.little(4, at(time) / kSecond).little(4, 0).little(4, frame.size()).little(4, frame.size()).raw(frame);
  }
  PlaybackRig rig({replay_file(folder.write("hole.pcap", Bytes(file)))});
  rig.seek(at("10:05"));
  EXPECT_EQ(rig.info().state, State::kLive);
  rig.seek(at("10:15"));
  EXPECT_EQ(rig.info().state, State::kStale);
}

TEST_F(Replay, APipeSeeksOnlyForwards) {
  replay::ReplayFile file = replay_file(folder.path("2026-01-02.pipe"));
  file.is_pipe = true;
  ASSERT_EQ(mkfifo(file.capture.path.c_str(), 0600), 0);
  const std::jthread writer([&] {
    const Bytes bytes = binary_file(morning);
    std::ofstream(file.capture.path).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  });
  PlaybackRig rig({file}, parse_time("10:31", ""));
  EXPECT_EQ(rig.info().messages, 4);
  testing::internal::CaptureStderr();
  rig.seek(at("10:10"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("cannot seek back to 2026-01-02 10:10"));
  EXPECT_EQ(rig.playback.position().now, at("10:31"));
}

TEST_F(Replay, ASeekBackLeavesNothingOfTheFutureAndHasTheHeatBeforeIt) {
  PlaybackRig rig({simulate(folder, "2026-01-02.itch")});
  rig.seek(at("09:33"));
  rig.board.show({rig.board.chosen().at(0).symbol});
  rig.rest();
  const Nanos instant = at("09:32:40");
  rig.seek(instant);
  const auto past = rig.past();
  EXPECT_EQ(past->heat.newest, instant / past->heat.interval);
  EXPECT_GT(std::ranges::count_if(past->heat.ring, [](const auto& column) { return column.step != 0; }), 280);
  ASSERT_GT(past->tape.count, 0);
  EXPECT_LE(past->tape.rows[0].time, instant);
}

TEST_F(Replay, ASeekBeginsFromACheckpoint) {
  const replay::ReplayFile file = simulate(folder, "2026-01-02.itch", "itch", 100);
  index(file);
  PlaybackRig rig({file});
  testing::internal::CaptureStderr();
  rig.seek(at("09:34:50"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("by its index"));
  expect_as_still(rig, file, at("09:34"));
}

TEST_F(Replay, StartFollowsTheRulesOfATime) {
  const auto wall = [&](const std::string& file, const Words& more) {
    return run(Words{"wall", "--file", file, "--headless", "--size", "320x180", "--max-orders", "1000", "--backend",
                     "cpu", "--speed", "max"} +
               more);
  };
  const std::string dated = file_of(morning).capture.path;
  const std::string undated = folder.write("undated.itch", binary_file(morning));
  const Bytes start_of_day = Itch{.time = 9 * kHour}.start('S').text("O");
  const std::string days = folder.write(
      "days.itch", binary_file(Messages{start_of_day, morning[0], morning[4], start_of_day, morning[0], morning[4]}));
  for (const auto& [file, flags, code, words] : std::vector<std::tuple<std::string, Words, int, std::string>>{
           {dated, {"--start", "10:30"}, 0, "frames"},
           {dated, {"--start", "15:00"}, 3, "the last time that it covers"},
           {dated, {"--start", "noon"}, 2, "--start"},
           {dated, {"--start", "10:30", "--at", "10:30"}, 2, "give either --at"},
           {dated, {"--archive", folder.path("")}, 2, "--archive needs --from"},
           {undated, {"--start", "2026-01-02 10:30"}, 2, "--start has a date, but the file has none"},
           {days, {"--start", "10:30"}, 2, "--start could mean"}}) {
    const Outcome outcome = wall(file, flags);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
  EXPECT_THAT(run({"wall", "--from", ":1", "--start", "10:30"}).err, HasSubstr("--start needs --file"));
}

}  // namespace
}  // namespace depthwall::test
