#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/control/zmq_socket.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using KeyText = std::array<char, 41>;  // Z85.

zmq::context_t& shared_context() {
  static zmq::context_t context;
  return context;
}

Key key_of(const KeyText& text) {
  Key key{};
  zmq_z85_decode(key.data(), text.data());
  return key;
}

void require_curve(int result) {
  if (result != 0) throw Failure("this ZeroMQ was built without CURVE, so it cannot use keys");
}

}  // namespace

KeyPair new_key_pair() {
  KeyText open{};
  KeyText secret{};
  require_curve(zmq_curve_keypair(open.data(), secret.data()));
  return {key_of(secret), key_of(open)};
}

KeyPair key_pair_of(const Key& secret) {
  KeyText open{};
  KeyText text{};
  require_curve(zmq_curve_public(open.data(), zmq_z85_encode(text.data(), secret.data(), secret.size())));
  return {secret, key_of(open)};
}

ControlCall::ControlCall(const Endpoint& server, const control::Request& request)
    : address_(server.address), keys_(server.keys ? server.keys() : std::vector<ClientKeys>()) {
  // The server would hang up without a word.
  if (request.ByteSizeLong() > kRequestBytesMax) {
    throw Failure("the request is over the limit of {} MiB", kRequestBytesMax >> 20);
  }
  request_ = request.SerializeAsString();
  dial();
}

ControlCall::~ControlCall() = default;

void ControlCall::dial() {
  monitor_.reset();
  socket_ = std::make_unique<ZmqSocket>(shared_context(), zmq::socket_type::dealer);
  monitor_ = std::make_unique<HandshakeMonitor>(shared_context(), *socket_);
  if (!keys_.empty()) {
    const ClientKeys& keys = keys_[failed_handshakes_ % keys_.size()];
    socket_->set_key(ZMQ_CURVE_SERVERKEY, keys.server);
    socket_->set_key(ZMQ_CURVE_PUBLICKEY, keys.own.open);
    socket_->set_key(ZMQ_CURVE_SECRETKEY, keys.own.secret);
  }
  socket_->socket.connect("tcp://" + address_.text());
  socket_->send(parts_of({request_}));
}

std::string ControlCall::refusal() {
  constexpr std::size_t kHangUpsOfARefusal = 3;  // One may be a server that was stopping.
  while (const std::optional<HandshakeMonitor::Event> event = monitor_->next()) {
    const u64 kind = event->kind;
    was_turned_away_ |= kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    ++failed_handshakes_;
    // Twice round, since the server may have changed its key meanwhile.
    if (keys_.size() > 1 && failed_handshakes_ < 2 * keys_.size()) {
      dial();
      continue;
    }
    if (was_turned_away_) return "this --key is not in its --allow list";
    if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL && failed_handshakes_ < kHangUpsOfARefusal) continue;
    return !keys_.empty() ? "the handshake failed; --server-key must be its public key, or `none` if it has no --key"
                          : "the handshake failed; if it has keys, give --key and --server-key";
  }
  return {};
}

std::optional<control::Reply> ControlCall::reply(Nanos wait) {
  control::Reply reply;
  for (const Nanos deadline = steady_now() + wait;;) {
    if (const Parts parts = socket_->receive(std::min(wait, 20 * kMillisecond)); !parts.empty()) {
      if (!parse(parts.back(), reply)) reply.set_error("the answer is not a Depthwall reply");
      return reply;
    }
    if (const std::string why = refusal(); !why.empty()) {
      reply.set_error(why);
      return reply;
    }
    if (steady_now() >= deadline) return {};
  }
}

control::Reply ask(const Endpoint& server, const control::Request& request) {
  std::optional<control::Reply> reply = ControlCall(server, request).reply(5 * kSecond);
  if (!reply) {
    throw Failure("no answer from {} in 5 s; is a {} listening there?", server.address.text(),
                  request.has_wall() ? "wall" : "node or aggregator");
  }
  if (reply->has_error()) throw Failure("{}: {}", server.address.text(), printable(reply->error()));
  return std::move(*reply);
}

}  // namespace depthwall
