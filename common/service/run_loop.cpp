#include "common/service/run_loop.hpp"

#include <csignal>
#include <mutex>

#include "common/base/parallel.hpp"

namespace depthwall {
namespace {

std::atomic<bool> stopping{false};
std::mutex failure_mutex;
std::exception_ptr first_failure;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    const auto before = std::signal(signal, [](int) { request_stop(); });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As nohup asked.
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void request_stop() { stopping.store(true, std::memory_order_relaxed); }
bool stop_requested() { return stopping.load(std::memory_order_relaxed); }

void rethrow_background_failure() {
  const std::scoped_lock lock(failure_mutex);
  if (first_failure) std::rethrow_exception(first_failure);
}

void Idler::after(int work, Nanos now) {
  if (work > 0) worked_at_ = now;
  const Nanos idle = now - worked_at_;
  // Waking takes longer than the nap asked for, but on a small host spinning would take the others' cores.
  static const Nanos spin = (usable_cores() >= 8 ? 400 : 50) * kMicrosecond;
  if (idle < spin) return;
  std::this_thread::sleep_for(std::chrono::microseconds(idle < kSecond ? 50 : 500));
}

void run_until_stopped(const Step& step) {
  Idler idler;
  while (!stop_requested()) {
    const Nanos now = steady_now();
    idler.after(step(now), now);
  }
}

BackgroundLoop::BackgroundLoop(Step step)
    : thread_([this, step = std::move(step)](const std::stop_token& token) {
        try {
          for (Idler idler; !token.stop_requested();) {
            const Nanos now = steady_now();
            idler.after(step(now), now);
          }
        } catch (const Stopped&) {
          failure_ = std::current_exception();
        } catch (...) {
          failure_ = std::current_exception();
          if (const std::scoped_lock lock(failure_mutex); !first_failure) first_failure = failure_;
          request_stop();
        }
      }) {}

void BackgroundLoop::finish() {
  thread_ = {};
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace depthwall
