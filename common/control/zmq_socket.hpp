// What both ends of a control connection need of ZeroMQ. No call here throws for a signal or a full queue.
// A signal can interrupt any part of a message, even without a wait, and half a message would join the next.
#pragma once

#include <atomic>
#include <zmq.hpp>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"
#include "common/control/access.hpp"

namespace depthwall {

using Parts = std::vector<zmq::message_t>;

struct ZmqSocket {
  ZmqSocket(zmq::context_t& context, zmq::socket_type type) : socket(context, type) {
    socket.set(zmq::sockopt::linger, 0);
  }

  // Empty when nothing came in time, or a signal came first.
  Parts receive(Nanos wait = 0) {
    socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(wait / kMillisecond));
    Parts parts;
    while (parts.empty() || parts.back().more()) {
      zmq::message_t part;
      if (zmq_msg_recv(part.handle(), socket.handle(), 0) >= 0) {
        parts.push_back(std::move(part));
      } else if (zmq_errno() != EINTR && zmq_errno() != EAGAIN) {
        throw zmq::error_t();
      } else if (zmq_errno() == EAGAIN || parts.empty()) {
        return {};
      }
    }
    return parts;
  }

  // Dropped if it cannot go at once.
  void send(Parts parts) {
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (send_part(std::move(parts[at]), at + 1 < parts.size()) != 0) return;
    }
  }

  // Zero, EAGAIN for a full queue, or EHOSTUNREACH for a peer that has gone. Only a first part can be refused.
  int send_part(zmq::message_t part, bool has_more) {
    bool is_fresh = false;
    while (zmq_msg_send(part.handle(), socket.handle(), ZMQ_DONTWAIT | (has_more ? ZMQ_SNDMORE : 0)) < 0) {
      const int error = zmq_errno();
      if (error == EHOSTUNREACH || (error == EAGAIN && is_fresh)) return error;
      if (error != EINTR && error != EAGAIN) throw zmq::error_t();
      if (error == EAGAIN) is_fresh = catch_up();
    }
    return 0;
  }

  // A send that does not wait learns only once a millisecond that its queue was read. Asking for events makes it look.
  bool catch_up() {
    int events = 0;
    std::size_t size = sizeof events;
    return zmq_getsockopt(socket.handle(), ZMQ_EVENTS, &events, &size) == 0 || zmq_errno() != EINTR;
  }

  void set_key(int option, const Key& key) {
    if (zmq_setsockopt(socket.handle(), option, key.data(), key.size()) != 0) throw zmq::error_t();
  }

  zmq::socket_t socket;
};

// A socket's failed handshakes. The socket must outlive it.
class HandshakeMonitor {
 public:
  struct Event {
    u64 kind;    // One of ZMQ_EVENT_HANDSHAKE_FAILED_*.
    u64 detail;  // For a failed protocol, one of ZMQ_PROTOCOL_ERROR_*.
  };

  HandshakeMonitor(zmq::context_t& context, ZmqSocket& watched)
      : watched_(watched), events_(context, zmq::socket_type::pair) {
    constexpr int kKinds =
        ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    static std::atomic<u64> monitors{0};
    const std::string name = fmt::format("inproc://handshakes-{}", ++monitors);
    events_.socket.set(zmq::sockopt::rcvhwm, 0);  // A full queue would block ZeroMQ's thread.
    if (zmq_socket_monitor(watched.socket.handle(), name.c_str(), kKinds) != 0) throw zmq::error_t();
    events_.socket.connect(name);
  }

  HandshakeMonitor(const HandshakeMonitor&) = delete;
  HandshakeMonitor& operator=(const HandshakeMonitor&) = delete;

  // So would an event with no one to read it.
  ~HandshakeMonitor() { zmq_socket_monitor(watched_.socket.handle(), nullptr, 0); }

  std::optional<Event> next() {
    const Parts parts = events_.receive();
    if (parts.empty()) return {};
    const u8* bytes = parts.front().data<u8>();
    return Event{load_little<2>(bytes), load_little<4>(bytes + 2)};
  }

 private:
  ZmqSocket& watched_;
  ZmqSocket events_;
};

inline Parts parts_of(std::initializer_list<std::string_view> texts) {
  Parts parts;
  for (const std::string_view text : texts) parts.emplace_back(text.data(), text.size());
  return parts;
}

template <class Message>
bool parse(const zmq::message_t& part, Message& into) {
  return into.ParseFromArray(part.data(), static_cast<int>(part.size()));
}

}  // namespace depthwall
