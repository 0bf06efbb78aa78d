// A subscriber in a process of its own, which checks and applies every frame, and says what it saw.
#pragma once

#include "common/control/access.hpp"
#include "tools/bench/cluster/cyclic_day.hpp"
#include "tools/bench/record_socket.hpp"

namespace depthwall::bench {

inline constexpr const char* kSubscriberProcessFlag = "--as-subscriber";
inline constexpr u32 kBooksTaken = 64;

struct SubscriberSetup {
  Address node;
  std::optional<KeyPair> keys;
  bool takes_all_depth = false;
  std::array<u32, kBooksTaken> locates{};  // Otherwise these.
  bool takes_trades = false;
  bool freezes = false;  // It reads nothing while it is timed.
  bool polls = false;    // It never naps.
  bool over_tcp = false;
};

// On the steady clock.
struct TimedSpan {
  Nanos from;
  Nanos until;
};

// Of the timed span, but for the holdings, which are those when the venue has closed.
struct SubscriberFigures {
  double messages_per_second;
  double frames_per_second;
  double bytes_per_message;
  Nanos oldest;    // The longest from a frame's leaving the node until the next had been applied.
  Nanos p50_trip;  // From a frame's leaving the node until it had been applied, by message.
  Nanos p99_trip;
  Nanos p50_delay;  // The same from each message's arrival, where they arrive evenly.
  Nanos p99_delay;
  u64 log_gaps;
  Holdings holdings;
};

class SubscriberProcess {
 public:
  explicit SubscriberProcess(const SubscriberSetup& setup) : child_(kSubscriberProcessFlag, {}, setup.over_tcp) {
    send_record(child_.socket.get(), setup);
  }

  void await_books();
  void time(const TimedSpan& span) { send_record(child_.socket.get(), span); }
  SubscriberFigures finish();

 private:
  TalkingChild child_;
};

// The child's side.
void serve_as_subscriber();

}  // namespace depthwall::bench
