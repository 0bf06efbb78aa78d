// What both ends of a control connection need of ZeroMQ. No call here throws for a signal or a full queue.
#pragma once

#include <zmq_addon.hpp>

#include "common/core/access.hpp"
#include "common/core/clock.hpp"

namespace depthwall {

using Parts = std::vector<zmq::message_t>;

struct ZmqSocket {
  ZmqSocket(zmq::context_t& context, zmq::socket_type type) : socket(context, type) {
    socket.set(zmq::sockopt::linger, 0);
  }

  // Empty when nothing came in time, or a signal came first.
  Parts receive(Nanos wait = 0) {
    Parts parts;
    try {
      socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(wait / kMillisecond));
      if (!zmq::recv_multipart(socket, std::back_inserter(parts))) parts.clear();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
      parts.clear();
    }
    return parts;
  }

  // Dropped if it cannot go at once.
  void send(Parts parts) {
    try {
      std::ignore = zmq::send_multipart(socket, parts, zmq::send_flags::dontwait);
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR && error.num() != EHOSTUNREACH) throw;
    }
  }

  // Zero, or the error's number.
  int send_part(std::string_view part, bool has_more) {
    const int flags = ZMQ_DONTWAIT | (has_more ? ZMQ_SNDMORE : 0);
    return zmq_send(socket.handle(), part.data(), part.size(), flags) < 0 ? zmq_errno() : 0;
  }

  void set_key(int option, const Key& key) {
    if (zmq_setsockopt(socket.handle(), option, key.data(), key.size()) != 0) throw zmq::error_t();
  }

  zmq::socket_t socket;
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
