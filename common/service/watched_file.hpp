// A followed file with a thread of its own, for values that several threads read.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "common/service/followed_file.hpp"

namespace depthwall {

template <class Value>
class WatchedFile {
 public:
  // As FollowedFile's. Later parses are on other threads, and may outlive it.
  WatchedFile(std::string path, std::string setting, typename FollowedFile<Value>::Parse parse)
      : file_(std::move(path), std::move(setting), std::move(parse)),
        value_(std::make_shared<const Value>(file_.value())),
        watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

  // Any thread. The pointer changes when the file has.
  [[nodiscard]] std::shared_ptr<const Value> value() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

 private:
  void watch(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::shared_ptr<const Value> fresh;
      if (file_.reload(steady_now())) fresh = std::make_shared<const Value>(file_.value());
      std::unique_lock lock(mutex_);
      if (fresh) value_.swap(fresh);
      stopping_.wait_for(lock, stop, std::chrono::milliseconds(50), [] { return false; });
    }
  }

  FollowedFile<Value> file_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Value> value_;
  std::condition_variable_any stopping_;
  std::jthread watcher_;
};

}  // namespace depthwall
