// Weighted latencies in fixed memory, so that counting them costs a frame next to nothing.
#pragma once

#include <vector>

#include "common/base/clock.hpp"

namespace depthwall::bench {

// The mean and the maximum are exact. A percentile is rounded up, by under 0.4%.
class LatencyTally {
 public:
  LatencyTally();

  void add(Nanos latency, u64 messages);

  [[nodiscard]] u64 messages() const { return messages_; }

  // Zero when there are no messages.
  [[nodiscard]] double mean() const { return messages_ == 0 ? 0 : sum_ / static_cast<double>(messages_); }
  [[nodiscard]] Nanos percentile(double percent) const;

 private:
  std::vector<u64> buckets_;
  u64 messages_ = 0;
  double sum_ = 0;
  Nanos max_ = 0;
};

}  // namespace depthwall::bench
