// A client's line to a repair server. No call blocks.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "common/base/bytes.hpp"

namespace depthwall {

class Connection {
 public:
  virtual ~Connection() = default;

  // A stream is not open at once.
  virtual bool is_open() = 0;

  // For short messages. A datagram that cannot be sent is dropped, and a stream ends.
  virtual void send(ByteView bytes) = 0;

  // One datagram, or as much of a stream as is waiting and fits.
  virtual std::size_t receive(std::span<u8> into) = 0;

  // Why a stream has ended, or nothing.
  [[nodiscard]] virtual std::string ending() const = 0;
};

using Dial = std::function<std::unique_ptr<Connection>()>;

// Gathers a stream's bytes, which may be split or joined anywhere.
class StreamBuffer {
 public:
  // Says how many bytes came. It has room for the longest packet of any protocol.
  std::size_t fill_from(Connection& connection) {
    if (begin_ > bytes_.size() / 2) {
      std::memmove(bytes_.data(), bytes_.data() + begin_, end_ - begin_);
      end_ -= std::exchange(begin_, 0);
    }
    const std::size_t got = connection.receive(std::span(bytes_).subspan(end_));
    end_ += got;
    return got;
  }

  [[nodiscard]] std::span<u8> unread() { return std::span(bytes_).subspan(begin_, end_ - begin_); }
  void consume(std::size_t bytes) { begin_ += bytes; }

 private:
  Bytes bytes_ = Bytes(std::size_t{256} << 10);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace depthwall
