// One attempt to talk to one server.
#pragma once

#include <algorithm>

#include "common/client/endpoints.hpp"

namespace depthwall::client {

using Clock = std::chrono::steady_clock;

// A busy server's heartbeats are up to 450 ms apart.
inline constexpr std::chrono::milliseconds kSilenceMax{750};

inline Clock::time_point deadline_after(std::chrono::milliseconds wait) {
  constexpr std::chrono::milliseconds kWaitMax = std::chrono::years(1);  // The clock would overflow on max().
  return Clock::now() + std::clamp(wait, -kWaitMax, kWaitMax);
}

struct Answer {
  control::Reply reply;  // A failed handshake comes as an error.
  std::string tag;
};

// Throws for a request on which a server would hang up without a word.
void check_size(const control::Request& request);

class Connection {
 public:
  explicit Connection(const Endpoint& endpoint);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // The server returns the tag with its reply.
  void send(const control::Request& request, const std::string& tag = "");

  // Empty at the deadline, or once the server has hung up.
  std::optional<Answer> receive(Clock::time_point deadline);

  [[nodiscard]] bool has_backlog() const;
  [[nodiscard]] bool was_admitted() const { return was_admitted_; }
  [[nodiscard]] bool has_hung_up() const { return has_hung_up_; }

 private:
  using Socket = std::unique_ptr<void, int (*)(void*)>;

  static Socket open_socket(int type, int queue_max);
  void dial();
  std::string read_events();

  std::string address_;
  std::vector<Keys> keys_;                                       // Each failed handshake moves on to the next.
  std::vector<std::pair<std::string, std::string>> unanswered_;  // Tags and requests, until a handshake succeeds.
  Socket socket_{nullptr, nullptr};
  Socket monitor_{nullptr, nullptr};
  std::size_t failed_handshakes_ = 0;
  bool was_turned_away_ = false;  // By the server's --allow list.
  bool was_admitted_ = false;
  bool has_hung_up_ = false;
};

}  // namespace depthwall::client
