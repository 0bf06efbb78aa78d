// ZeroMQ sockets that carry the requests and replies of proto/control.proto.
#pragma once

#include <functional>
#include <map>

#include "common/base/clock.hpp"
#include "common/control/access.hpp"
#include "proto/control.pb.h"

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
}

namespace depthwall {

struct ZmqSocket;
class HandshakeMonitor;

// Above a layout at its own limit, or a request that names every symbol. The client libraries have it too.
inline constexpr std::size_t kRequestBytesMax = std::size_t{2} << 20;

KeyPair new_key_pair();
KeyPair key_pair_of(const Key& secret);

struct Caller {
  std::string route;  // The way back to it.
  std::string host;
  std::optional<Key> key;
};

class ControlListener {
 public:
  using Handler = std::function<control::Reply(const control::Request&)>;

  enum class Delivery : u8 { kSent, kFull, kGone };

  explicit ControlListener(const Address& address, Access access = {});
  ~ControlListener();

  // Answers one waiting request, if there is one. The handler sees only callers who may read.
  bool serve_one(const Handler& handler);
  [[nodiscard]] const Caller& caller() const { return caller_; }

  // As of now, since a key can be revoked.
  [[nodiscard]] Role role_of(const Caller& caller) const;

  // One line, that begins with who it is. The same line is not repeated within a minute.
  void log(const Caller& caller, std::string_view what, bool warning = false);

  // A further reply, to a DEALER. It is made only if there is room for it.
  Delivery push(const Caller& caller, const std::function<control::Reply()>& make);

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] bool has_keys() const { return access_.keys.has_value(); }

 private:
  void vet_newcomers();
  void log_failed_handshakes();

  Access access_;
  std::unique_ptr<zmq::context_t> context_;  // Its own, since a context has one authenticator.
  std::unique_ptr<ZmqSocket> authenticator_;
  std::unique_ptr<ZmqSocket> socket_;
  std::unique_ptr<HandshakeMonitor> monitor_;  // This and the authenticator, only with keys.
  Address address_;
  Caller caller_;
  std::array<std::map<std::string, Nanos>, 2> logged_at_;  // Warnings apart, so that they crowd out no other line.
};

// One request. It waits for a server that has not started yet. Throws if the request is too large.
class ControlCall {
 public:
  ControlCall(const Endpoint& server, const control::Request& request);
  ~ControlCall();

  // A failed handshake comes back as an error.
  std::optional<control::Reply> reply(Nanos wait = 0);

 private:
  std::string refusal();

  bool has_keys_;
  std::unique_ptr<ZmqSocket> socket_;
  std::unique_ptr<HandshakeMonitor> monitor_;
  int failed_handshakes_ = 0;
};

// Throws if the server refuses, or gives no answer within five seconds.
control::Reply ask(const Endpoint& server, const control::Request& request);

}  // namespace depthwall
