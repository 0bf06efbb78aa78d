// A line on standard error that appears only on a terminal, and only once the work has taken a while.
#pragma once

#include <optional>

#include "common/core/clock.hpp"

namespace depthwall {
class Ingest;
}

namespace depthwall::cli {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // A pipe has no known share.
  void update(std::optional<double> share, u64 messages, Nanos now);

 private:
  Nanos began_at_;
  Nanos next_at_;
  bool shown_ = false;
};

// Runs an ingest to the end of its file, under a progress bar.
void read_to_end(Ingest& ingest);

}  // namespace depthwall::cli
