// ZeroMQ sockets that carry the requests and replies of proto/control.proto.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/core/address.hpp"
#include "common/core/clock.hpp"
#include "proto/control.pb.h"

namespace depthwall {

struct ZmqSocket;

class ControlListener {
 public:
  using Handler = std::function<control::Reply(const control::Request&)>;

  explicit ControlListener(const Address& address);
  ~ControlListener();

  // Answers one waiting request, if there is one.
  bool serve_one(const Handler& handler);

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  std::unique_ptr<ZmqSocket> socket_;
  Address address_;
};

// One request. It waits for a server that has not started yet.
class ControlCall {
 public:
  ControlCall(const Address& server, const control::Request& request);
  ~ControlCall();

  std::optional<control::Reply> reply(Nanos wait = 0);

 private:
  std::unique_ptr<ZmqSocket> socket_;
};

// Throws if the server refuses, or gives no answer within five seconds.
control::Reply ask(const Address& server, const control::Request& request);

}  // namespace depthwall
