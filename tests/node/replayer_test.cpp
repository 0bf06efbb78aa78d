// A file's way back to packets, on a fake clock.
#include "node/capture/replayer.hpp"

#include <gmock/gmock.h>

#include "common/base/time_text.hpp"
#include "node/capture/open_capture.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

class Replaying : public testing::Test {
 protected:
  static Messages orders_at(const std::vector<Nanos>& times) {
    Messages day;
    for (const Nanos time : times) day.push_back(Itch{.time = time}.add(day.size() + 1, 'B', 1, 5000));
    return day;
  }

  void open(double speed,
            const Messages& day = orders_at({10 * kHour, 10 * kHour + 10 * kSecond, 10 * kHour + 20 * kSecond}),
            Date date = kNoDate) {
    replayer = std::make_unique<Replayer>(open_capture(folder.write("day", binary_file(day)), {}, speed, {date}), 7,
                                          [&](ByteView packet, u32 /*address*/) {
                                            sent.emplace_back(load_big<8>(&packet[10]), load_big<2>(&packet[18]));
                                          });
  }

  // The minute in which each message goes out, at the file's own pace.
  std::vector<Nanos> minutes_of(const Messages& day, Date date = kNoDate) {
    open(1, day, date);
    std::vector<Nanos> minutes;
    // The file is read on another thread, so the clock waits for the first message.
    EXPECT_TRUE(eventually([&] { return replayer->step(kHour) == 0 && replayer->messages_sent() > 0; }));
    for (Nanos minute = 0; minute < 3000 && minutes.size() < day.size(); ++minute) {
      for (int turn = 0; turn < 4; ++turn) replayer->step(kHour + minute * kMinute);
      minutes.resize(replayer->messages_sent(), minute);
    }
    return minutes;
  }

  void step_until_sent(std::size_t packets, Nanos now) {
    ASSERT_TRUE(eventually([&] { return replayer->step(kHour + now) == 0 && sent.size() >= packets; }));
  }

  TempFolder folder;
  std::unique_ptr<Replayer> replayer;
  std::vector<std::pair<u64, u64>> sent;  // Sequence and count.
};

TEST_F(Replaying, KeepsTheFilesPaceWithHeartbeatsBetweenAndEndsTheSession) {
  open(2);
  step_until_sent(1, 0);
  step_until_sent(2, 5 * kSecond - 1);
  step_until_sent(3, 5 * kSecond);
  step_until_sent(4, 10 * kSecond);
  ASSERT_TRUE(eventually([&] { return replayer->step(kHour + 10 * kSecond) == 0 && replayer->finished(); }));
  replayer->send_end();
  EXPECT_THAT(sent, ElementsAre(Pair(1, 1), Pair(2, 0), Pair(2, 1), Pair(3, 1), Pair(4, 0xFFFF)));
}

TEST_F(Replaying, AStartIsReachedAtOnceAndThePaceHoldsFromThere) {
  open(1);
  replayer->start_at({.time_of_day = 10 * kHour + 5 * kSecond});
  step_until_sent(1, 0);
  step_until_sent(2, 10 * kSecond - 1);
  step_until_sent(3, 10 * kSecond);
  EXPECT_THAT(sent, ElementsAre(Pair(2, 1), Pair(3, 0), Pair(3, 1)));
}

TEST_F(Replaying, ThePaceCrossesMidnight) {
  EXPECT_THAT(minutes_of(orders_at({21 * kHour, 23 * kHour, kHour, 19 * kHour})), ElementsAre(0, 120, 240, 1320));
}

TEST_F(Replaying, ThePaceFollowsBothChangesOfTheClock) {
  EXPECT_THAT(minutes_of(orders_at({23 * kHour, 110 * kMinute, 190 * kMinute}), parse_date("2026-03-08", "")),
              ElementsAre(0, 170, 190));
  EXPECT_THAT(minutes_of(orders_at({23 * kHour, 110 * kMinute, 70 * kMinute, 2 * kHour}), parse_date("2026-11-01", "")),
              ElementsAre(0, 170, 190, 240));
}

TEST_F(Replaying, AFilesNextDayHasAPaceOfItsOwn) {
  Messages days;
  for (int day = 0; day < 2; ++day) {
    days.push_back(Itch{.time = 3 * kHour}.start('S').letter('O'));
    std::ranges::copy(orders_at({10 * kHour, 11 * kHour}), std::back_inserter(days));
  }
  EXPECT_THAT(minutes_of(days), ElementsAre(0, 0, 60, 60, 60, 120));
}

}  // namespace
}  // namespace depthwall::test
