// TCP connections that carry a feed's own packets, each of which starts with its length.
#pragma once

#include <optional>

#include "feeds/framing.hpp"
#include "feeds/repair/connection.hpp"

namespace depthwall {

class PacketStream {
 public:
  PacketStream(const Dial& dial, Framing framing) : server_(dial()), framing_(framing) {}

  bool is_open() { return server_->is_open(); }
  void send(ByteView packet) { server_->send(packet); }

  // Calls take(message) for each that has come whole, and with nothing for a heartbeat. Says whether any bytes came.
  bool read(const std::function<void(ByteView message)>& take);

  // Why it is over, or nothing.
  [[nodiscard]] std::string ending() const {
    return is_garbled_ ? "the server does not speak this feed's protocol" : server_->ending();
  }

 private:
  std::unique_ptr<Connection> server_;
  Framing framing_;
  StreamBuffer buffer_;
  bool is_garbled_ = false;
};

// One that is meant to last all day. Exchanges count logins, so a server that keeps hanging up is tried ever less
// often.
class StandingStream {
 public:
  // `title` names it in the log. The dial must outlive it.
  StandingStream(const Dial& dial, Framing framing, std::string title)
      : dial_(dial), framing_(framing), title_(std::move(title)) {}

  // True once for each connection, when it has opened.
  bool keep_up(Nanos now);

  // Null until it has opened.
  [[nodiscard]] PacketStream* get() { return opened_at_ ? stream_.get() : nullptr; }

  [[nodiscard]] bool has_failed() const { return !stream_ && !last_warning_.empty(); }  // Until its next try.

  void hang_up(const std::string& why, Nanos now);
  void try_soon() { dial_at_ = spacing_ = 0; }

 private:
  const Dial& dial_;
  Framing framing_;
  std::string title_;
  std::unique_ptr<PacketStream> stream_;
  std::optional<Nanos> opened_at_;
  Nanos dial_at_ = 0;
  Nanos spacing_ = 0;
  std::string last_warning_;
};

}  // namespace depthwall
