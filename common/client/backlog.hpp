// Whether the updates being read may have waited too long in a queue to be called current.
#pragma once

#include <charconv>

#include "common/client/connection.hpp"

namespace depthwall::client {

// Once a reader is behind, an empty queue proves nothing, since more may be on its way from the server's. So it sends
// a request tagged with the time: whatever follows the reply is newer than that.
class Backlog {
 public:
  explicit Backlog(Clock::time_point now = {}) : clear_at_(now) {}

  void on_empty_queue(Clock::time_point now) {
    if (!is_behind_) clear_at_ = now;
  }

  void on_tag(std::string_view tag) {
    Clock::rep ticks = 0;
    std::from_chars(tag.begin(), tag.end(), ticks);
    clear_at_ = Clock::time_point(Clock::duration(ticks));
  }

  // For each update.
  bool is_behind(Connection& connection, Clock::time_point now) {
    constexpr std::chrono::milliseconds kAskEvery{100};  // A full queue drops the reply.
    is_behind_ = now - clear_at_ > kSilenceMax;
    if (is_behind_ && now - asked_at_ > kAskEvery) {
      control::Request request;
      request.mutable_status();
      connection.send(request, std::to_string(now.time_since_epoch().count()));
      asked_at_ = now;
    }
    if (!connection.has_backlog()) on_empty_queue(now);
    return is_behind_;
  }

 private:
  Clock::time_point clear_at_;  // Nothing that is still unread is older.
  Clock::time_point asked_at_;
  bool is_behind_ = false;
};

}  // namespace depthwall::client
