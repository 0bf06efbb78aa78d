// A live source that delivers whatever a test has queued, a packet a step.
#pragma once

#include <algorithm>
#include <deque>

#include "node/packet_source.hpp"

namespace depthwall::test {

struct ScriptedLines final : PacketSource {
  explicit ScriptedLines(std::deque<std::pair<Line, Bytes>>& script, Feed feed = Feed::kItch, u32 lines = 1)
      : packets(script), own_feed(feed), line_count(lines) {}

  int step(Sequencer& sequencer, Nanos /*now*/) override {
    if (packets.empty() || sequencer.room() == 0) return 0;
    const auto [line, packet] = packets.front();
    packets.pop_front();
    u8* room = sequencer.reserve(packet.size());
    std::ranges::copy(packet, room);
    sequencer.keep(packet.size());
    sequencer.offer(line, {room, packet.size()}, 0);
    return 1;
  }
  [[nodiscard]] Feed feed() const override { return own_feed; }
  [[nodiscard]] u32 lines() const override { return line_count; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }

  std::deque<std::pair<Line, Bytes>>& packets;
  Feed own_feed;
  u32 line_count;
};

}  // namespace depthwall::test
