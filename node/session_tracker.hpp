// Decides which session a packet belongs to. Mixing two would give a wrong book with no gap to show for it.
#pragma once

#include <deque>

#include "node/packet_header.hpp"

namespace depthwall {

enum Line : u8 {
  kLineA,
  kLineB,
  kRepair,  // Replies to re-requests.
};

class SessionTracker {
 public:
  enum class Verdict : u8 { kCurrent, kNew, kOther };

  // `patience` is the most that one line may lag the other.
  SessionTracker(Feed feed, Nanos patience) : feed_(feed), patience_(patience) {}

  [[nodiscard]] Origin origin() const { return has_begun_ ? origin_of(feed_, current_) : Origin::kNetwork; }
  [[nodiscard]] bool is_current(const PacketHeader& header) const {
    return has_begun_ && std::memcmp(&header.session, &current_, sizeof current_) == 0;
  }
  [[nodiscard]] const SessionId& current() const { return current_; }

  // Does what judge() would, for messages of the current session whose range alone shows that they are routine.
  bool accept_if_routine(Line line, MessageRange messages, Nanos now) {
    LineState& own = lines_[line];
    if (messages.sequence < kOpeningMessages || messages.count == 0 || own.lagging_until != 0 || !has_begun_) {
      return false;
    }
    own.latest = messages.sequence;
    heard_at_ = now;
    fresh_past_packets_ = 0;
    return true;
  }

  // A reply never starts a session.
  Verdict judge_repair(const PacketHeader& header, ByteView packet);

  // A packet that is not of the current session must be well formed. `expected` is the next sequence to apply.
  Verdict judge(Line line, const PacketHeader& header, ByteView packet, u64 expected, Nanos now);

 private:
  // A repeat of one of these that differs from the original shows that the sequence has restarted.
  static constexpr u64 kOpeningMessages = 4096;

  // This many fresh packets in a row show that a session was left too soon, because of a stray packet.
  static constexpr u32 kPacketsToReturn = 3;

  struct Past {
    SessionId session;
    u64 expected;
  };

  struct LineState {
    u64 latest = 0;
    bool ended = false;
    Nanos lagging_until = 0;  // Till then, unless it falls back too, it is taken to be sending the old sequence.
  };

  bool is_worth_entering(const PacketHeader& header, Nanos now);
  bool has_restarted(Line line, const PacketHeader& header, ByteView packet, u64 expected);
  bool contradicts_opening(const PacketHeader& header, ByteView packet);

  Feed feed_;
  Nanos patience_;
  bool has_begun_ = false;
  SessionId current_{};
  Nanos heard_at_ = 0;
  std::deque<Past> past_;
  u32 fresh_past_packets_ = 0;
  std::array<LineState, 2> lines_{};
  std::vector<u64> opening_ = std::vector<u64>(kOpeningMessages);  // Fingerprints by sequence; zero when unseen.
};

}  // namespace depthwall
