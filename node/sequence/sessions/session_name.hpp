// A number for the feed's present session, on which every node that follows it agrees.
#pragma once

#include "node/sequence/sequencer.hpp"

namespace depthwall {

class SessionName {
 public:
  // Of the session that the books are from. Zero before the first packet.
  u64 of(const Sequencer& sequencer) {
    const u64 sessions = sequencer.counters().sessions;
    if (sessions == 0 || sequencer.awaits_new_session()) return name_;
    // A label may come after the session's first packets.
    if (std::exchange(sessions_, sessions) == sessions && id_ == sequencer.session()) return name_;
    restarts_ = name_ != 0 && id_ == sequencer.session() ? restarts_ + 1 : 0;  // A feed may start over under one id.
    id_ = sequencer.session();
    name_ = scramble(scramble(load_little<8>(id_.data())) + load_little<2>(id_.data() + 8)) | 1;
    return name_;
  }

  // Nodes that started at different times disagree on this.
  [[nodiscard]] u16 restarts() const { return static_cast<u16>(restarts_); }

 private:
  SessionId id_{};
  u64 sessions_ = 0;
  u64 restarts_ = 0;
  u64 name_ = 0;
};

}  // namespace depthwall
