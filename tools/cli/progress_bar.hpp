// A line on standard error that appears only on a terminal, and only once the work has taken a while.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/service/run_loop.hpp"

namespace depthwall {
class Ingest;
}

namespace depthwall::cli {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // A pipe has no known share.
  void update(std::optional<double> share, u64 messages, Nanos now);
  void clear();

 private:
  Nanos began_at_;
  Nanos next_at_;
  bool shown_ = false;
};

using ProgressReport = std::function<void(const Ingest&, Nanos now)>;

// One bar for several files, which several threads read.
class FilesProgress {
 public:
  // Before any is read.
  void expect(const std::string& path);
  ProgressReport reporter(const std::string& path);
  void end() { bar_.clear(); }

 private:
  struct File {
    double bytes = 0;
    double share = 0;
    u64 messages = 0;
  };

  std::mutex mutex_;
  std::map<std::string, File> files_;
  ProgressBar bar_;
};

// Calls `step` until the ingest's file ends, under a progress bar of its own unless there is a
// `report`. Throws Stopped if a stop is requested first.
void read_to_end(const Ingest& ingest, const Step& step, const ProgressReport& report = {});

}  // namespace depthwall::cli
