// One subscription to one node's records: puts its replies together into batches.
#pragma once

#include <depthwall/records.hpp>

#include "common/client/mailbox.hpp"

namespace depthwall::client {

class RecordLink {
 public:
  RecordLink(const Endpoint& endpoint, control::Request request, bool tries_shared_memory, Clock::duration patience);

  // Empty at the deadline, or once it has failed.
  std::optional<Batch> receive(Clock::time_point deadline);

  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] bool was_refused() const { return was_refused_; }
  [[nodiscard]] const std::string& state() const { return state_; }  // The venue's; empty until it has been heard.

 private:
  std::optional<control::Reply> next_reply(Clock::time_point deadline, std::span<const char>& cells);
  void greet(const control::Records& records);
  bool add(control::Records& records, std::span<const char> cells);
  bool add_cells(std::span<const char> bytes);
  void refuse(const std::string& why);

  Connection connection_;
  std::optional<Mailbox> mailbox_;
  std::shared_ptr<RecordLayout> layout_ = std::make_shared<RecordLayout>();
  std::vector<std::string> unknown_;
  Batch batch_;
  Clock::time_point give_up_at_;
  std::string state_;
  std::string failure_;
  bool was_refused_ = false;
};

}  // namespace depthwall::client
