// What takes a file's ticks, session after session. Calls come one at a time, but not all on one thread.
#pragma once

#include <string>
#include <vector>

#include "kernels/research/ticks/tick.hpp"
#include "node/sequence/time/asked_time.hpp"

namespace depthwall {
struct Checkpoint;
}

namespace depthwall::research {

struct SessionEnd {
  SessionSpan span;
  Nanos last_applied;  // Zero if no message was.
  bool has_passed;     // Over a message, for its time.
  bool is_last;        // Otherwise every book is now emptied.
  std::vector<std::string> suspicions;
};

class TickListener {
 public:
  virtual ~TickListener() = default;

  // At its first stamp, if it has one. Returns the instant after which its messages are to be passed over.
  virtual Nanos begin_session(const SessionSpan& session) = 0;

  // These channels are suspect from now on, though their messages do not show it. Only a log's listener is told.
  virtual void doubt(const ChannelSet& /*channels*/) {}

  // The batches between these are a snapshot, which replaces the channel's books. Only a log's listener is given one.
  virtual void begin_snapshot(u8 /*channel*/) {}
  virtual void end_snapshot(u8 /*channel*/, u64 /*next_sequence*/) {}

  // After begin_session(), in place of the batches before the checkpoint.
  virtual void take_up(const Checkpoint& /*checkpoint*/) {}

  virtual void take(const ticks::TickBatch& batch) = 0;
  virtual void end_session(const SessionEnd& session) = 0;
};

}  // namespace depthwall::research
