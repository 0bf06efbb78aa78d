// The most messages and packets in any one second, or millisecond, of the clock.
#pragma once

#include <algorithm>

#include "common/base/clock.hpp"

namespace depthwall {

class PeakGauge {
 public:
  struct Peak {
    u64 messages = 0;
    u64 packets = 0;
    Nanos time = 0;  // Of the most messages.
  };

  explicit PeakGauge(Nanos span) : span_(span) {}

  void add(Nanos time, u64 messages, u64 packets) {
    // IEX's stamps step back a little between symbols; a clock that is set back does so by more.
    if (time >= current_.time + span_ || time < current_.time - kSecond) current_ = {0, 0, time - time % span_};
    current_.messages += messages;
    current_.packets += packets;
    if (current_.messages > peak_.messages) peak_ = {current_.messages, peak_.packets, current_.time};
    peak_.packets = std::max(peak_.packets, current_.packets);
  }

  [[nodiscard]] const Peak& peak() const { return peak_; }

 private:
  Nanos span_;
  Peak current_;
  Peak peak_;
};

}  // namespace depthwall
