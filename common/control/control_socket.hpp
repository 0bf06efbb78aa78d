// ZeroMQ sockets that carry the requests and replies of proto/control.proto.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>

#include "common/base/clock.hpp"
#include "common/base/descriptor.hpp"
#include "common/base/retired_listener.hpp"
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

  // As of now, since a key can be revoked. One that has left this server's own key file may only go on reading.
  [[nodiscard]] Role role_of(const Caller& caller) const;
  [[nodiscard]] bool has_own_key(const Caller& caller) const { return caller.key && own_keys_.contains(*caller.key); }

  // One line, that begins with who it is. The same line is not repeated within a minute.
  void log(const Caller& caller, std::string_view what, bool warning = false);

  // A further reply, to a DEALER. It is made only if there is room for it.
  Delivery push(const Caller& caller, const std::function<control::Reply()>& make);

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] bool has_keys() const { return access_.keys != nullptr; }

 private:
  void accept_on_new_descriptor();
  void follow_keys();
  [[nodiscard]] Visitor visitor_with(const Key& key) const;
  void vet_newcomers();
  void log_failed_handshakes();

  Access access_;
  std::unique_ptr<zmq::context_t> context_;  // Its own, since a context has one authenticator.
  std::unique_ptr<ZmqSocket> authenticator_;
  std::unique_ptr<ZmqSocket> socket_;
  std::unique_ptr<HandshakeMonitor> monitor_;  // This and the authenticator, only with keys.
  Descriptor port_;
  int accepting_ = -1;  // ZeroMQ's copy of it.
  std::list<RetiredListener> retired_;
  Key serving_key_{};  // These three are public halves.
  std::set<Key> own_keys_;
  std::set<Key> former_keys_;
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
  void dial();
  std::string refusal();

  Address address_;
  std::vector<ClientKeys> keys_;  // Each failed handshake moves on to the next.
  std::string request_;
  std::unique_ptr<ZmqSocket> socket_;
  std::unique_ptr<HandshakeMonitor> monitor_;
  std::size_t failed_handshakes_ = 0;
  bool was_turned_away_ = false;  // By the server's --allow list.
};

// Throws if the server refuses, or gives no answer within five seconds.
control::Reply ask(const Endpoint& server, const control::Request& request);

}  // namespace depthwall
