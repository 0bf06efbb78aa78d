// A run of packets on one line that does not fit the session in progress: strays, a wrong line, or the next session.
#pragma once

#include "node/sequence/sessions/quarantine.hpp"

namespace depthwall {

struct Rival {
  enum class Claim : u8 {
    kRepeat,   // It is behind its line. Late copies look the same, so it counts only if it outlasts the session.
    kJump,     // The session has moved far ahead.
    kRestart,  // Another id, or other messages under the same numbers.
  };

  Rival(Sequencing& venue, const Arrival& first, Claim claimed)
      : line(first.line),
        session(first.header.session),
        claim(claimed),
        since(first.at),
        number(first.number),
        kept(venue) {}

  Line line;
  SessionId session;
  Claim claim;
  Nanos since;
  u64 number;  // Of its first arrival.
  Quarantine kept;
  Nanos heard_at = 0;
  u64 next = 0;
  u64 packets = 0;
  u64 unreported = 0;           // Packets not yet counted as foreign.
  u64 unanswered = 0;           // Packets since the session in progress was last heard.
  u64 compared = 0;             // Arrivals up to this number have been compared with the session's messages.
  u32 interruptions = 0;        // By the session in progress, on this line.
  bool is_interrupted = false;  // Since its last packet.
  bool differs = false;         // From messages of the session in progress.
  bool opens = false;           // It has a session's first message.
  bool has_messages = false;
  bool follows_silence = false;
  bool follows_night = false;  // Through which the session was not heard.
  bool is_of_past = false;     // Its id is an earlier session's.

  [[nodiscard]] bool ran_beside_session() const { return unanswered < packets; }
};

}  // namespace depthwall
