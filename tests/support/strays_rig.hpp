// A session that flows on two lines, and packets that do not belong to it.
#pragma once

#include "tests/support/lines_rig.hpp"

namespace depthwall::test {

inline constexpr std::array kBothLines{kLineA, kLineB};

class StraysRig : public testing::TestWithParam<Feed>, public LinesRig {
 protected:
  StraysRig() : LinesRig({}, GetParam(), 1, 2) {}

  // The session's next messages on both lines, a packet each millisecond.
  void flow(u64 packets, u64 size = 5) {
    for (; packets > 0; --packets, next += size) {
      for (const Line line : kBothLines) deliver(packet(next, next + size - 1), line);
      wait(kMillisecond);
    }
  }

  void idle(int seconds) {
    for (; seconds > 0; --seconds) {
      for (int turn = 0; turn < 20; ++turn) wait(kSecond / 20);
      for (const Line line : kBothLines) deliver(packet(next, next - 1), line);
    }
  }

  // Other messages under those numbers. Where packets name no session, nothing else tells them from ours.
  Bytes other(u64 first, u64 last, const std::string& session = "OTHER") {
    itch.time += kMinute;
    Bytes bytes = packet(first, last, session);
    itch.time -= kMinute;
    return bytes;
  }

  void expect_unharmed() {
    EXPECT_EQ(std::tuple(state(), shares(), counters().sessions, counters().lost),
              std::tuple(State::kLive, next - 1, 1, 0));
    EXPECT_EQ(ingest.sequencer().lost_on(kLineA), 0);
  }

  // At once, and after time enough for anything that was kept aside to be dropped.
  void expect_ignored(u64 strays) {
    expect_unharmed();
    idle(5);
    expect_unharmed();
    EXPECT_EQ(std::pair(ingest.sequencer().strays().total(), ingest.sequencer().held_packets()),
              std::pair(strays, 0UL));
    const SequencerCounters& is = counters();
    EXPECT_EQ(is.packets[kLineA] + is.packets[kLineB], is.used + is.heartbeats + is.duplicates);
  }

  u64 next = 1;
};

}  // namespace depthwall::test
