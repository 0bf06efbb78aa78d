// How far a stream of records has got, in terms that every node on the same feed shares.
#pragma once

#include <vector>

#include "common/base/calendar.hpp"

namespace depthwall::records {

// A stretch of a feed in which no channel's sequence begins again.
struct Session {
  u64 id = 0;  // Zero before the node has heard of any.
  Date date = kNoDate;
  u32 restarts = 0;

  bool operator==(const Session&) const = default;
};

struct Gap {
  Session session;
  u8 channel;
  u64 first;
  u64 last;  // Zero when it runs to the session's end.
};

struct Position {
  Session session;
  std::vector<u64> sequences;  // Each channel's last message.
  Nanos time = 0;              // The latest stamp so far.
  u64 suspect_in = 0;          // Names the books that the rows came from, if they may be wrong.

  [[nodiscard]] u64 of(u32 channel) const { return channel < sequences.size() ? sequences[channel] : 0; }

  void set(u32 channel, u64 sequence) {
    if (channel >= sequences.size()) sequences.resize(channel + 1);
    sequences[channel] = sequence;
  }

  // The rest are for two positions in one session.
  [[nodiscard]] bool covers(const Position& other) const {
    for (u32 channel = 0; channel < other.sequences.size(); ++channel) {
      if (of(channel) < other.of(channel)) return false;
    }
    return true;
  }

  void advance_to(const Position& other) {
    for (u32 channel = 0; channel < other.sequences.size(); ++channel)
      set(channel, greater(of(channel), other.of(channel)));
    time = greater(time, other.time);
    if (other.suspect_in != 0) suspect_in = other.suspect_in;
  }

  [[nodiscard]] std::vector<Gap> gaps_until(const Position& later) const {
    std::vector<Gap> gaps;
    for (u32 channel = 0; channel < later.sequences.size(); ++channel) {
      if (later.of(channel) > of(channel))
        gaps.push_back({later.session, static_cast<u8>(channel), of(channel) + 1, later.of(channel)});
    }
    return gaps;
  }
};

}  // namespace depthwall::records
