// Runs step functions until the process is asked to stop.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>

#include "common/base/clock.hpp"

namespace depthwall {

// From here on SIGTERM, SIGINT and SIGHUP ask for a stop instead of killing the process.
void catch_stop_signals();
void request_stop();
bool stop_requested();

// Thrown by start-up code that was waiting when a stop was requested.
class Stopped : public std::exception {};

// Throws what the first BackgroundLoop to fail threw, so that the stop which it asked for cannot pass for a signal.
void rethrow_background_failure();

// Does a bounded amount of work and says how much.
using Step = std::function<int(Nanos now)>;

// Spins briefly after work, since more tends to follow, and then naps.
class Idler {
 public:
  void after(int work, Nanos now);

 private:
  Nanos worked_at_ = 0;
};

void run_until_stopped(const Step& step);

// Runs a step on a thread of its own. If it throws, the process is asked to stop and finish() rethrows.
class BackgroundLoop {
 public:
  explicit BackgroundLoop(Step step);

  void finish();

 private:
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace depthwall
