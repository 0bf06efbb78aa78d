// Where a node on this host delivers shared memory, and the replies that then come through it.
#pragma once

#include <span>

#include "common/client/connection.hpp"

namespace depthwall::client {

class Mailbox {
 public:
  Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  [[nodiscard]] const control::RecordsRequest::Mailbox& address() const { return address_; }

  // Once the node has said that the memory is there. False if it is not.
  bool open();

  // Empty at the deadline, or once the node has hung up. `cells` last until the next call.
  std::optional<control::Reply> receive(Clock::time_point deadline, std::span<const char>& cells);
  [[nodiscard]] bool has_hung_up() const { return has_hung_up_; }

 private:
  control::RecordsRequest::Mailbox address_;
  int socket_;  // The mailbox's, and once it is open the node's.
  const char* memory_ = nullptr;
  std::uint64_t received_ = 0;
  bool holds_slot_ = false;
  bool has_hung_up_ = false;
};

}  // namespace depthwall::client
