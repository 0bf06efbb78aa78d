#include "common/client/connection.hpp"

#include <zmq.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace depthwall::client {
namespace {

// Small, because a slow reader is better served by a new snapshot than by a long backlog. The socket's buffer is left
// to Linux, which drops segments from a full one of fixed size; the sender then backs off until it looks dead.
constexpr int kQueuedUpdatesMax = 16;
constexpr int kReconnectMs = 50;
constexpr std::size_t kHangUpsOfARefusal = 3;  // One may be a server that was stopping.
constexpr int kEvents = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                        ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_DISCONNECTED;

void require(bool succeeded, const std::string& what) {
  if (!succeeded) throw Error("cannot " + what + ": " + zmq_strerror(zmq_errno()));
}

template <class Value>
void set_option(void* socket, int option, const Value& value) {
  require(zmq_setsockopt(socket, option, &value, sizeof value) == 0, "set up a socket");
}

// A signal can interrupt even a call that does not wait, and half a message would join the next.
template <class Call>
bool despite_signals(Call call) {
  while (call() < 0) {
    if (zmq_errno() != EINTR) return false;
  }
  return true;
}

bool send_part(void* socket, const std::string& part, int flags) {
  return despite_signals([&] { return zmq_send(socket, part.data(), part.size(), ZMQ_DONTWAIT | flags); });
}

// A failure shows as silence.
void send_parts(void* socket, const std::string& tag, const std::string& request) {
  if (tag.empty() || send_part(socket, tag, ZMQ_SNDMORE)) send_part(socket, request, 0);
}

// Empty when no message is waiting.
std::vector<std::string> take_parts(void* socket) {
  std::vector<std::string> parts;
  zmq_msg_t part;
  zmq_msg_init(&part);
  while (despite_signals([&] { return zmq_msg_recv(&part, socket, ZMQ_DONTWAIT); })) {
    parts.emplace_back(static_cast<const char*>(zmq_msg_data(&part)), zmq_msg_size(&part));
    if (zmq_msg_more(&part) == 0) break;
  }
  zmq_msg_close(&part);
  return parts;
}

}  // namespace

void check_size(const control::Request& request) {
  constexpr std::size_t kRequestBytesMax = std::size_t{2} << 20;
  if (request.ByteSizeLong() > kRequestBytesMax)
    throw Error("the request is over the limit of 2 MiB; name fewer symbols");
}

Connection::Socket Connection::open_socket(int type, int queue_max) {
  static void* const context = zmq_ctx_new();  // Never ended, since that would wait for a caller's static Stream.
  Socket socket(zmq_socket(context, type), zmq_close);
  require(socket != nullptr, "open a socket");
  set_option(socket.get(), ZMQ_LINGER, 0);
  set_option(socket.get(), ZMQ_RCVHWM, queue_max);
  return socket;
}

Connection::Connection(const Endpoint& endpoint) : address_(endpoint.address), keys_(endpoint.keys->current()) {
  dial();
}

void Connection::dial() {
  if (socket_) zmq_socket_monitor(socket_.get(), nullptr, 0);
  socket_ = open_socket(ZMQ_DEALER, kQueuedUpdatesMax);
  monitor_ = open_socket(ZMQ_PAIR, 0);  // With no limit, because a full queue would block ZeroMQ's thread.
  static std::atomic<std::uint64_t> connections{0};
  const std::string events = "inproc://events-" + std::to_string(++connections);
  require(zmq_socket_monitor(socket_.get(), events.c_str(), kEvents) == 0, "watch a socket");
  require(zmq_connect(monitor_.get(), events.c_str()) == 0, "watch a socket");
  set_option(socket_.get(), ZMQ_RECONNECT_IVL, kReconnectMs);
  if (!keys_.empty()) {
    const Keys& keys = keys_[failed_handshakes_ % keys_.size()];
    set_option(socket_.get(), ZMQ_CURVE_SERVERKEY, keys.server);
    set_option(socket_.get(), ZMQ_CURVE_PUBLICKEY, keys.open);
    set_option(socket_.get(), ZMQ_CURVE_SECRETKEY, keys.secret);
  }
  require(zmq_connect(socket_.get(), ("tcp://" + address_).c_str()) == 0, "connect to " + address_);
  for (const auto& [tag, request] : unanswered_) send_parts(socket_.get(), tag, request);
}

// An event with no one to read it would block ZeroMQ's thread too.
Connection::~Connection() { zmq_socket_monitor(socket_.get(), nullptr, 0); }

void Connection::send(const control::Request& request, const std::string& tag) {
  const std::string bytes = request.SerializeAsString();
  if (!was_admitted_) unanswered_.emplace_back(tag, bytes);
  send_parts(socket_.get(), tag, bytes);
}

// Says why the handshake failed, if it has.
std::string Connection::read_events() {
  for (std::vector<std::string> parts; !has_hung_up_ && !(parts = take_parts(monitor_.get())).empty();) {
    std::uint16_t event = 0;
    std::memcpy(&event, parts.front().data(), sizeof event);
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
      was_admitted_ = true;
    } else if (event == ZMQ_EVENT_DISCONNECTED) {
      has_hung_up_ = was_admitted_;
    } else {
      was_turned_away_ |= event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
      ++failed_handshakes_;
      // Twice round, since the server may have changed its key meanwhile.
      if (keys_.size() > 1 && failed_handshakes_ < 2 * keys_.size()) {
        dial();
        continue;
      }
      if (was_turned_away_) return "this key is not in its --allow list";
      if (event == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL && failed_handshakes_ < kHangUpsOfARefusal) continue;
      return !keys_.empty()
                 ? "the handshake failed; the server key must be its public key, or `none` if it has no --key"
                 : "the handshake failed; if it has keys, give a key and its server key";
    }
  }
  return {};
}

std::optional<Answer> Connection::receive(Clock::time_point deadline) {
  for (Answer answer;;) {
    if (const std::vector<std::string> parts = take_parts(socket_.get()); !parts.empty()) {
      if (!answer.reply.ParseFromString(parts.back())) answer.reply.set_error("the answer is not a Depthwall reply");
      if (parts.size() > 1) answer.tag = parts.front();
      return answer;
    }
    if (const std::string why = read_events(); !why.empty()) {
      answer.reply.set_error(why);
      return answer;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (has_hung_up_ || left.count() <= 0) return {};
    std::array<zmq_pollitem_t, 2> items{{{socket_.get(), 0, ZMQ_POLLIN, 0}, {monitor_.get(), 0, ZMQ_POLLIN, 0}}};
    zmq_poll(items.data(), items.size(), left.count());
  }
}

bool Connection::has_backlog() const {
  int events = 0;
  std::size_t size = sizeof events;
  return zmq_getsockopt(socket_.get(), ZMQ_EVENTS, &events, &size) != 0 || (events & ZMQ_POLLIN) != 0;
}

}  // namespace depthwall::client
