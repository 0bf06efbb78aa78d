// Applies a TimeGate to the runs of a file of messages.
#pragma once

#include "feeds/message_file.hpp"
#include "node/capture/gate/time_gate.hpp"

namespace depthwall {

class RunGate {
 public:
  explicit RunGate(TimeGate& gate) : gate_(gate) {}

  // The leading messages of the first run that are due. The others follow it in the file, and all lie in `room`.
  MessageRun due_part(const u8* room, std::span<const MessageRun> runs);

  // For a run that starts another day.
  bool passes_next_day(const u8* room, const MessageRun& run);
  void begin_next_day() { gate_.begin_next_session(); }

 private:
  TimeGate& gate_;
  Nanos last_stamp_ = 0;  // A time of day.
};

}  // namespace depthwall
