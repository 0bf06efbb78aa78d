#include "node/recover/dial.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "node/receive/line_socket.hpp"

namespace depthwall {
namespace {

// A UDP socket is connected too, so that only the server's datagrams reach it.
class SocketConnection final : public Connection {
 public:
  SocketConnection(const Address& server, int type) : server_(server), is_stream_(type == SOCK_STREAM) {}

  bool is_open() override {
    if (is_connected_ || !ending_.empty()) return is_connected_;
    if (socket_.get() < 0 && !open_socket()) return false;
    const sockaddr_in to = server_.socket_address();
    is_connected_ = connect(socket_.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0 || errno == EISCONN;
    if (!is_connected_ && errno != EINPROGRESS && errno != EALREADY && errno != EINTR) end(errno_text());
    return is_connected_;
  }

  void send(ByteView bytes) override {
    if (!is_open()) return;
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent != std::ssize(bytes)) end(sent < 0 ? errno_text() : "the server does not read");
  }

  std::size_t receive(std::span<u8> into) override {
    if (!is_connected_ || into.empty()) return 0;
    const ssize_t got = recv(socket_.get(), into.data(), into.size(), 0);
    if (got == 0) end("the server hung up");
    if (got < 0 && errno != EAGAIN && errno != EINTR) end(errno_text());
    return std::max<ssize_t>(got, 0);
  }

  [[nodiscard]] std::string ending() const override { return ending_; }

 private:
  bool open_socket() {
    constexpr int kReplyBufferBytes = 4 << 20;
    constexpr int kOn = 1;
    socket_ = Descriptor(socket(AF_INET, (is_stream_ ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket_.get() < 0) {
      end(errno_text());
      return false;
    }
    if (is_stream_) {
      // Or a request would wait until the one before it had been acknowledged.
      setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
    } else {
      widen_receive_buffer(socket_, kReplyBufferBytes);
    }
    return true;
  }

  void end(const std::string& why) {
    if (is_stream_ && ending_.empty()) ending_ = fmt::format("{}: {}", server_.text(), why);
  }

  Address server_;
  bool is_stream_;
  Descriptor socket_;
  bool is_connected_ = false;
  std::string ending_;
};

class LineConnection final : public Connection {
 public:
  LineConnection(const Address& line, const Address& interface) {
    try {
      socket_ = open_line(line, interface);
    } catch (const Failure& failure) {
      ending_ = failure.what();
    }
  }

  bool is_open() override { return ending_.empty(); }
  void send(ByteView /*bytes*/) override {}
  std::size_t receive(std::span<u8> into) override {
    return std::max<ssize_t>(recv(socket_.get(), into.data(), into.size(), 0), 0);
  }
  [[nodiscard]] std::string ending() const override { return ending_; }

 private:
  Descriptor socket_;
  std::string ending_;
};

}  // namespace

Dial dial_line(const Address& line, const Address& interface) {
  open_line(line, interface);
  return [line, interface] { return std::make_unique<LineConnection>(line, interface); };
}

Dial dial_udp(const Address& server) {
  return [server] { return std::make_unique<SocketConnection>(server, SOCK_DGRAM); };
}

Dial dial_tcp(const Address& server) {
  return [server] { return std::make_unique<SocketConnection>(server, SOCK_STREAM); };
}

}  // namespace depthwall
