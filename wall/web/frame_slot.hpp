// Passes the newest frame from the drawing thread, which never waits here, to the web server's.
#pragma once

#include <mutex>

#include "common/base/metrics.hpp"
#include "wall/panels/panel_message.hpp"
#include "wall/web/protocol.hpp"

namespace depthwall::web {

struct CopiedFrame {
  FrameHeader header{};
  Nanos staged_at = 0;
  Bytes primitives;
};

class FrameSlot {
 public:
  static constexpr Nanos kInterval = kSecond / 30;

  FrameSlot(FrameStore store, Metrics& metrics);

  // Drawing thread. True if it copied the frame, which it does only when one is wanted and due.
  bool put(const PanelFrame& frame, Size canvas, Nanos staged_at);

  // Server's thread. `frame` gives up its memory for the next copy.
  bool take(CopiedFrame& frame);
  void want(bool is_wanted) { is_wanted_.store(is_wanted, std::memory_order_relaxed); }

 private:
  FrameStore store_;
  Histogram& copy_latency_;
  Nanos due_at_ = 0;
  std::atomic<bool> is_wanted_{false};
  std::atomic<bool> is_full_{false};  // Spares the server the lock, which would cost the wall's copy its turn.

  std::mutex mutex_;
  CopiedFrame frame_;
};

}  // namespace depthwall::web
