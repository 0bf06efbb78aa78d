#include <fcntl.h>

#include "common/base/error.hpp"
#include "common/base/interfaces.hpp"
#include "common/base/socket.hpp"
#include "common/control/control_socket.hpp"
#include "common/control/zmq_socket.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kCurveOverheadBytes = 64;  // ZeroMQ measures a message before decrypting it.

std::string property(const zmq::message_t& part, const char* name) {
  const char* value = zmq_msg_gets(part.handle(), name);
  return value == nullptr ? "" : value;
}

std::string where_it_listens(const Address& any) {
  std::vector<std::string> texts;
  for (const Address& own : own_addresses(any.port)) texts.push_back(own.text());
  return fmt::format("--listen {} serves {}", any.text(), fmt::join(texts, ", "));
}

Descriptor open_port(const Address& address) {
  Descriptor port(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int reuse = 1;
  const sockaddr_in where = address.socket_address();
  if (port.get() < 0 || setsockopt(port.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
      bind(port.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where) != 0 ||
      listen(port.get(), SOMAXCONN) != 0) {
    throw Failure("cannot listen on {} (--listen): {}", address.text(), errno_text());
  }
  return port;
}

}  // namespace

ControlListener::ControlListener(const Address& address, Access access)
    : access_(std::move(access)),
      context_(std::make_unique<zmq::context_t>()),
      socket_(std::make_unique<ZmqSocket>(*context_, zmq::socket_type::router)),
      port_(open_port(address)),
      address_(local_address(port_)) {
  zmq::socket_t& socket = socket_->socket;
  socket.set(zmq::sockopt::maxmsgsize, static_cast<i64>(kRequestBytesMax + kCurveOverheadBytes));
  socket.set(zmq::sockopt::sndhwm, 16);  // Bounds the replies kept for a client that does not read.
  socket.set(zmq::sockopt::rcvhwm, 16);
  socket.set(zmq::sockopt::router_mandatory, true);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  if (access_.keys) {
    authenticator_ = std::make_unique<ZmqSocket>(*context_, zmq::socket_type::rep);
    authenticator_->socket.bind("inproc://zeromq.zap.01");
    socket.set(zmq::sockopt::zap_domain, "depthwall");
    socket.set(zmq::sockopt::curve_server, true);
    const KeyPair own = access_.keys().front().own;
    socket_->set_key(ZMQ_CURVE_SECRETKEY, own.secret);
    serving_key_ = own.open;
    monitor_ = std::make_unique<HandshakeMonitor>(*context_, *socket_);
  }
  accept_on_new_descriptor();
  if (address_.ip == INADDR_ANY && access_.gate) access_.gate->log(false, where_it_listens(address_));
}

ControlListener::~ControlListener() = default;

// ZeroMQ fixes a listener's key when it binds, and unbinding would close its connections. So each key has a listener of
// its own on the one port, and only the latest accepts.
void ControlListener::accept_on_new_descriptor() {
  Descriptor copy(fcntl(port_.get(), F_DUPFD_CLOEXEC, 0));
  if (copy.get() < 0) throw Failure("cannot listen on {} (--listen): {}", address_.text(), errno_text());
  socket_->socket.set(zmq::sockopt::use_fd, copy.get());
  while (zmq_bind(socket_->socket.handle(), ("tcp://" + address_.text()).c_str()) != 0) {
    if (zmq_errno() != EINTR) throw zmq::error_t();
  }
  if (accepting_ >= 0) retired_.emplace_back(accepting_);
  accepting_ = copy.release();
}

void ControlListener::follow_keys() {
  const std::vector<ClientKeys> keys = access_.keys();
  std::set<Key> own_keys;
  for (const ClientKeys& each : keys) own_keys.insert(each.own.open);
  if (own_keys != own_keys_) former_keys_.merge(std::exchange(own_keys_, own_keys));
  const KeyPair& first = keys.front().own;
  if (first.open == serving_key_) return;
  socket_->set_key(ZMQ_CURVE_SECRETKEY, first.secret);
  try {
    accept_on_new_descriptor();
  } catch (const Failure& failure) {
    return log({.host = "the new key"}, fmt::format("is not in use yet: {}", failure.what()), true);
  }
  serving_key_ = first.open;
  access_.gate->log(false, "now serving with key " + hex_of(serving_key_));
}

Visitor ControlListener::visitor_with(const Key& key) const {
  return own_keys_.contains(key) ? Visitor{Role::kControl, "this service's own key"} : access_.gate->visitor(key);
}

Role ControlListener::role_of(const Caller& caller) const {
  if (!access_.keys) return Role::kControl;
  if (!caller.key) return Role::kNone;
  return std::max(visitor_with(*caller.key).role, former_keys_.contains(*caller.key) ? Role::kRead : Role::kNone);
}

void ControlListener::log(const Caller& caller, std::string_view what, bool warning) {
  constexpr std::size_t kLinesAMinuteMax = 1000;
  if (!access_.gate) return;
  std::string line = caller.host;
  if (caller.key) {
    const std::string name = visitor_with(*caller.key).name;
    line += fmt::format(" with key {}{}", hex_of(*caller.key), name.empty() ? "" : " (" + name + ")");
  }
  line += fmt::format(" {}", what);
  const Nanos now = steady_now();
  std::map<std::string, Nanos>& logged = logged_at_[warning ? 1 : 0];
  std::erase_if(logged, [&](const auto& entry) { return now - entry.second > kMinute; });
  if (logged.size() < kLinesAMinuteMax && logged.emplace(line, now).second) access_.gate->log(warning, line);
}

// ZAP's request is a version, an id, a domain, an address, an identity, a mechanism and the public key.
void ControlListener::vet_newcomers() {
  for (int turns = 0; turns < 16; ++turns) {
    const Parts request = authenticator_->receive();
    if (request.size() < 7) return;
    Key key{};
    std::memcpy(key.data(), request[6].data(), std::min(request[6].size(), key.size()));
    const Caller newcomer{.host = request[3].to_string(), .key = key};
    const Role role = visitor_with(key).role;
    const bool is_refused = role == Role::kNone;
    log(newcomer,
        is_refused            ? "is refused"
        : role == Role::kRead ? "connects to read"
                              : "connects with control",
        is_refused);
    authenticator_->send(
        parts_of({"1.0", request[1].to_string_view(), is_refused ? "400" : "200", "", hex_of(key), ""}));
  }
}

// These fail before a key is shown, and ZeroMQ does not say whose they were. A client without a key may hang up first.
void ControlListener::log_failed_handshakes() {
  bool had_wrong_key = false;
  bool had_other_failure = false;
  while (const std::optional<HandshakeMonitor::Event> event = monitor_->next()) {
    if (event->kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) continue;
    const bool is_wrong_key =
        event->kind == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL && event->detail == ZMQ_PROTOCOL_ERROR_ZMTP_CRYPTOGRAPHIC;
    had_wrong_key |= is_wrong_key;
    had_other_failure |= !is_wrong_key;
  }
  if (had_wrong_key) log({.host = "a client"}, "has the wrong server key", true);
  if (had_other_failure) log({.host = "a client"}, "did not finish the handshake; it may have no key", true);
}

bool ControlListener::serve_one(const Handler& handler) {
  if (has_keys()) {
    follow_keys();
    vet_newcomers();
    log_failed_handshakes();
  }
  Parts parts = socket_->receive();
  if (parts.empty()) return false;
  caller_ = {parts.front().to_string(), property(parts.back(), "Peer-Address"),
             key_from_hex(property(parts.back(), "User-Id"))};
  control::Request request;
  if (!parse(parts.back(), request)) request.Clear();
  control::Reply reply;
  if (role_of(caller_) == Role::kNone) {
    reply.set_error("this key is no longer allowed");
  } else {
    reply = handler(request);
  }
  // It may quote a user's bytes, and Protobuf cannot read a string that is not UTF-8.
  if (reply.has_error()) reply.set_error(printable(reply.error()));
  parts.back() = zmq::message_t(reply.SerializeAsString());  // The rest is the way back.
  socket_->send(std::move(parts));
  return true;
}

ControlListener::Delivery ControlListener::push(const Caller& caller, const std::function<control::Reply()>& make) {
  // A ROUTER accepts or refuses a whole message at its first part.
  const int error = socket_->send_part(zmq::message_t(caller.route), true);
  if (error != 0) return error == EHOSTUNREACH ? Delivery::kGone : Delivery::kFull;
  socket_->send_part(zmq::message_t(make().SerializeAsString()), false);
  return Delivery::kSent;
}

}  // namespace depthwall
