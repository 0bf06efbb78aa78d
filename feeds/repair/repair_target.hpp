// What a repair protocol sees of the node that it serves.
#pragma once

#include "feeds/packet_header.hpp"
#include "feeds/repair/held_packets.hpp"
#include "feeds/repair/missing_ranges.hpp"

namespace depthwall {

// Where a feed has gap fill, the address of what a replay brings. Replies to re-requests have 0.
inline constexpr u8 kReplayAddress = 1;

// All of a venue's channels.
class RepairSink {
 public:
  virtual ~RepairSink() = default;

  // It is copied. `address` says which of the repair lines it came on.
  virtual void offer_repair(std::span<u8> packet, u8 address) = 0;
  [[nodiscard]] virtual bool has_open_gap() const = 0;
};

class RepairedChannel {
 public:
  virtual ~RepairedChannel() = default;

  virtual void pause() = 0;                // Holds every packet. A new session ends it.
  virtual void skip_to(u64 sequence) = 0;  // A snapshot stands for everything before it.
  virtual void start_over() = 0;           // The session will be replayed from its first message, as if it were new.
  virtual bool queue_snapshot(ByteView blocks, u64 first, u16 count) = 0;  // False while the ring has no spare room.

  [[nodiscard]] virtual Feed feed() const = 0;
  [[nodiscard]] virtual u8 number() const = 0;
  [[nodiscard]] virtual const SessionId& session() const = 0;
  [[nodiscard]] virtual u64 next_sequence() const = 0;
  [[nodiscard]] virtual u64 gap_end() const = 0;  // Of the gap at the head of the sequence, if there is one.
  [[nodiscard]] virtual u64 overdue_below() const = 0;
  [[nodiscard]] virtual const MissingRanges& missing() const = 0;
  [[nodiscard]] virtual const HeldPackets& held() const = 0;
};

}  // namespace depthwall
