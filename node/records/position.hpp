// How far a stream of records has got, in terms that every node on the same feed shares.
#pragma once

#include <vector>

#include "common/base/calendar.hpp"
#include "node/records/fingerprint.hpp"

namespace depthwall::records {

// Where a feed names none, its sequences can begin again under the same id and date. Fingerprints tell those apart.
struct Session {
  u64 id = 0;  // Zero before the node has heard of any.
  Date date = kNoDate;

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
  std::vector<u64> sequences;     // Each channel's last message.
  Nanos time = 0;                 // The latest stamp so far.
  u64 suspect_in = 0;             // Names the books that the rows came from, if they may be wrong.
  std::vector<u64> fingerprints;  // Of each channel's last fingerprinted message; zero when it is not known.

  [[nodiscard]] u64 fingerprint_of(u32 channel) const {
    return channel < fingerprints.size() ? fingerprints[channel] : 0;
  }
  [[nodiscard]] u64 of(u32 channel) const { return channel < sequences.size() ? sequences[channel] : 0; }

  void set(u32 channel, u64 sequence, u64 fingerprint = 0) {
    if (channel >= sequences.size()) sequences.resize(channel + 1);
    fingerprints.resize(sequences.size());
    if (fingerprint != 0 || last_fingerprinted(sequence) != last_fingerprinted(sequences[channel]))
      fingerprints[channel] = fingerprint;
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
    for (u32 channel = 0; channel < other.sequences.size(); ++channel) {
      if (other.of(channel) >= of(channel)) set(channel, other.of(channel), other.fingerprint_of(channel));
    }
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
