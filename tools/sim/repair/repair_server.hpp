// One session's answers to re-requests, gap fills and snapshot logins. It knows no sockets.
#pragma once

#include <deque>
#include <memory>

#include "feeds/repair/credentials.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::sim {

// The server's end of one TCP connection.
class StreamService {
 public:
  virtual ~StreamService() = default;

  virtual void receive(ByteView bytes) = 0;
  virtual void tick(Nanos /*now*/) {}

  // How long the client may say nothing.
  [[nodiscard]] virtual Nanos patience() const { return 15 * kSecond; }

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

// Some exchanges answer a request over multicast.
struct Multicast {
  enum class Group : u8 { kRepairs, kRefreshes };

  Group group;
  u8 channel;
  Bytes packet;
};

// The feed must outlive it, and it must outlive its services.
class RepairServer {
 public:
  virtual ~RepairServer() = default;

  // Every packet with messages, in order.
  virtual void add(u8 channel, ByteView packet) = 0;

  // The replies to a UDP request. A bad request has none.
  [[nodiscard]] virtual std::vector<Bytes> answer(ByteView /*request*/) const { return {}; }

  // GLIMPSE, IEX's gap fill, Cboe's gap request proxy or NYSE's request server; or the spin server of a unit, or IEX's
  // SNAP.
  virtual std::unique_ptr<StreamService> accept(std::optional<u8> spin_channel) = 0;

  // Does a little of any long answer.
  virtual void step() {}

  [[nodiscard]] virtual std::size_t snapshot_orders() const = 0;

  std::deque<Multicast> outbox;
};

struct RepairServerConfig {
  bool serves_snapshots;
  Credentials credentials;  // With none, any will do.
};

std::unique_ptr<RepairServer> make_datagram_server(const SimFeed& feed, RepairServerConfig config);
std::unique_ptr<RepairServer> make_cboe_server(const SimFeed& feed, RepairServerConfig config);
std::unique_ptr<RepairServer> make_nyse_server(const SimFeed& feed, RepairServerConfig config);

inline std::unique_ptr<RepairServer> make_repair_server(const SimFeed& feed, RepairServerConfig config) {
  if (feed.feed() == Feed::kPitch) return make_cboe_server(feed, std::move(config));
  return feed.feed() == Feed::kPillar ? make_nyse_server(feed, std::move(config))
                                      : make_datagram_server(feed, std::move(config));
}

}  // namespace depthwall::sim
