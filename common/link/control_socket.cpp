#include "common/link/control_socket.hpp"

#include <zmq_addon.hpp>

#include "common/core/error.hpp"
#include "common/core/text.hpp"

namespace depthwall {
namespace {

constexpr i64 kRequestBytesMax = i64{1} << 20;

zmq::context_t& shared_context() {
  static zmq::context_t context;
  return context;
}

// Empty when nothing came in time, or a signal came first.
std::vector<zmq::message_t> receive(zmq::socket_t& socket, Nanos wait) {
  std::vector<zmq::message_t> parts;
  try {
    socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(wait / kMillisecond));
    if (!zmq::recv_multipart(socket, std::back_inserter(parts))) parts.clear();
  } catch (const zmq::error_t& error) {
    if (error.num() != EINTR) throw;
    parts.clear();
  }
  return parts;
}

void send(zmq::socket_t& socket, std::vector<zmq::message_t> parts) {
  try {
    std::ignore = zmq::send_multipart(socket, parts, zmq::send_flags::dontwait);
  } catch (const zmq::error_t& error) {
    if (error.num() != EINTR) throw;
  }
}

template <class Message>
bool parse(const zmq::message_t& part, Message& into) {
  return into.ParseFromArray(part.data(), static_cast<int>(part.size()));
}

}  // namespace

struct ZmqSocket {
  explicit ZmqSocket(zmq::socket_type type) : socket(shared_context(), type) { socket.set(zmq::sockopt::linger, 0); }

  zmq::socket_t socket;
};

ControlListener::ControlListener(const Address& address)
    : socket_(std::make_unique<ZmqSocket>(zmq::socket_type::router)) {
  zmq::socket_t& socket = socket_->socket;
  socket.set(zmq::sockopt::maxmsgsize, kRequestBytesMax);
  socket.set(zmq::sockopt::sndhwm, 16);  // Bounds the replies kept for a client that asks and never reads.
  try {
    socket.bind("tcp://" + address.text());
  } catch (const zmq::error_t& error) {
    throw Failure("cannot listen on {} (--listen): {}", address.text(), error.what());
  }
  address_ = Address::parse(socket.get(zmq::sockopt::last_endpoint).substr(std::size("tcp://") - 1), "--listen");
}

ControlListener::~ControlListener() = default;

bool ControlListener::serve_one(const Handler& handler) {
  std::vector<zmq::message_t> parts = receive(socket_->socket, 0);
  if (parts.empty()) return false;
  control::Request request;
  if (!parse(parts.back(), request)) request.Clear();
  parts.back() = zmq::message_t(handler(request).SerializeAsString());  // The rest is the way back.
  send(socket_->socket, std::move(parts));
  return true;
}

ControlCall::ControlCall(const Address& server, const control::Request& request)
    : socket_(std::make_unique<ZmqSocket>(zmq::socket_type::dealer)) {
  socket_->socket.connect("tcp://" + server.text());
  std::vector<zmq::message_t> parts;
  parts.emplace_back(request.SerializeAsString());
  send(socket_->socket, std::move(parts));
}

ControlCall::~ControlCall() = default;

std::optional<control::Reply> ControlCall::reply(Nanos wait) {
  const std::vector<zmq::message_t> parts = receive(socket_->socket, wait);
  if (parts.empty()) return {};
  control::Reply reply;
  if (!parse(parts.back(), reply)) reply.set_error("the answer is not a Depthwall reply");
  return reply;
}

control::Reply ask(const Address& server, const control::Request& request) {
  std::optional<control::Reply> reply = ControlCall(server, request).reply(5 * kSecond);
  if (!reply) {
    throw Failure("no answer from {} in 5 s; is a {} listening there?", server.text(),
                  request.has_wall() ? "wall" : "node or aggregator");
  }
  if (reply->has_error()) throw Failure("{}: {}", server.text(), printable(reply->error()));
  return std::move(*reply);
}

}  // namespace depthwall
