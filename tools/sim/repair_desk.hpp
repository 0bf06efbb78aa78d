// One session's answers to re-requests, gap fills and snapshot logins. It knows no sockets.
#pragma once

#include <memory>

#include "node/recovery/credentials.hpp"
#include "tools/sim/archive.hpp"
#include "tools/sim/glimpse_image.hpp"

namespace depthwall::sim {

// The server's end of one TCP connection.
class StreamService {
 public:
  virtual ~StreamService() = default;

  virtual void receive(ByteView bytes) = 0;

  // What to send next. Once this is empty and is_done(), the server hangs up.
  ByteView unsent() {
    if (sent_ == out_.size()) {
      out_.clear();
      sent_ = 0;
      produce();
    }
    return ByteView(out_).subspan(sent_);
  }
  void mark_sent(std::size_t bytes) { sent_ += bytes; }
  [[nodiscard]] bool is_done() const { return is_done_; }

 protected:
  virtual void produce() = 0;

  Bytes out_;
  bool is_done_ = false;

 private:
  std::size_t sent_ = 0;
};

class RepairDesk {
 public:
  // The feed must outlive it, and it must outlive its services.
  RepairDesk(const SimFeed& feed, bool serves_snapshots, Credentials credentials);

  // Every packet with messages, in order.
  void add(ByteView packet);

  // The replies to a UDP request. A bad request has none.
  [[nodiscard]] std::vector<Bytes> answer(ByteView request) const;

  // GLIMPSE for ITCH, and gap fill for IEX.
  [[nodiscard]] std::unique_ptr<StreamService> accept() const;

  [[nodiscard]] std::size_t snapshot_orders() const { return image_.orders(); }

 private:
  class GlimpseService;
  class GapFillService;

  struct Range {
    u64 first;
    u64 end;
  };

  [[nodiscard]] std::optional<std::vector<Range>> read_request(ByteView request) const;
  [[nodiscard]] Bytes heartbeat() const;

  const SimFeed& feed_;
  bool serves_snapshots_;
  Credentials credentials_;
  Archive archive_{feed_};
  GlimpseImage image_;
};

}  // namespace depthwall::sim
