// A live source that delivers whatever a test has queued, a packet a step.
#pragma once

#include <algorithm>
#include <deque>

#include "node/receive/packet_source.hpp"

namespace depthwall::test {

struct ScriptedPacket {
  ScriptedPacket(Line on, Bytes packet, u8 to = 0, Nanos at = 0)
      : line(on), bytes(std::move(packet)), address(to), received_unix(at) {}

  Line line;
  Bytes bytes;
  u8 address;
  Nanos received_unix;
};
using Script = std::deque<ScriptedPacket>;

struct ScriptedLines final : PacketSource {
  explicit ScriptedLines(Script& script, Feed feed = Feed::kItch, u32 lines = 1, u32 addresses = 1)
      : packets(script), own_feed(feed), line_count(lines), address_count(addresses) {}

  int step(Sequencer& sequencer, Nanos /*now*/) override {
    if (packets.empty() || sequencer.room() == 0) return 0;
    const auto [line, packet, address, received_unix] = packets.front();
    packets.pop_front();
    u8* room = sequencer.reserve(packet.size());
    std::ranges::copy(packet, room);
    sequencer.keep(packet.size());
    sequencer.offer(line, {room, packet.size()}, received_unix, address);
    return 1;
  }
  [[nodiscard]] Feed feed() const override { return own_feed; }
  [[nodiscard]] u32 lines() const override { return line_count; }
  [[nodiscard]] u32 addresses() const override { return address_count; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] Nanos arrival_time() const override { return unix_time; }

  Script& packets;
  Feed own_feed;
  u32 line_count;
  u32 address_count;
  Nanos unix_time = 0;
};

}  // namespace depthwall::test
