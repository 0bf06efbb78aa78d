// A capture's flows, and the packets that have been read ahead to learn what they are.
#pragma once

#include <deque>

#include "node/capture/frames/datagram_reader.hpp"
#include "node/capture/venues/flow_profile.hpp"
#include "node/sequence/sessions/session_tracker.hpp"

namespace depthwall {

struct Flow {
  static constexpr u32 kChosenVenue = 0;

  FlowProfile profile;
  std::optional<u32> venue;  // Until it has been sorted.
  u32 channel = 0;           // Of its venue.
  Line line = kLineA;
  std::optional<u8> address;  // Which of its line's it is, once the sequencer has been told.

  // Line A, while this flow has only been seen behind it. It may be a gap group, or another venue.
  const Flow* trails = nullptr;
  const Flow* line_a = nullptr;
  u32 times_sorted = 0;
  bool is_line = false;           // It has about as much as line A, or has been ahead, as no gap group is.
  bool was_sorted_blind = false;  // Before it had a message of the feed.

  // Of its last packet that was passed on.
  SessionId session{};
  u64 sequence = 0;
  u64 end = 0;
  u64 frame = 0;

  [[nodiscard]] bool is_chosen() const { return venue == kChosenVenue; }
};

using Flows = std::map<FlowKey, Flow>;

struct HeldDatagram {
  CapturedDatagram datagram;
  Bytes payload;
  u64 bytes_read = 0;    // Of the capture's frames, by then.
  Nanos read_at = 0;     // By the steady clock.
  Flow* flow = nullptr;  // With the header, if it is a well-formed packet.
  PacketHeader header;
  bool is_stray = false;
};

using Lookahead = std::deque<HeldDatagram>;

}  // namespace depthwall
