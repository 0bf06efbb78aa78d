// A simulated exchange's lines and repair servers, reached without sockets, so that a seed gives one history.
#pragma once

#include "node/recover/recovery.hpp"
#include "tests/support/scripted_lines.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::test {

class FakeNetwork {
 public:
  explicit FakeNetwork(const sim::LiveConfig& config)
      : exchange(config,
                 [this](u32 line, ByteView packet, u32 channel) {
                   if (line != kLineB || has_line_b) deliver(static_cast<Line>(line), packet, channel);
                 }),
        feed_(config.feed),
        random_(config.faults.seed, 77) {}

  std::unique_ptr<ScriptedLines> lines() {
    return std::make_unique<ScriptedLines>(packets_, feed_, exchange.lines().size(), exchange.feed().channels());
  }

  void deliver(Line line, ByteView packet, u32 channel) {
    if (!is_connected || channel == dark_channel) return;
    packets_.emplace_back(line, Bytes(packet.begin(), packet.end()), channel, received_unix);
    has_delivered_ = has_delivered_ || read_header(feed_, packet).value_or(PacketHeader{}).sequence != 0;
  }

  // Anything with a sequence, to the process that now listens.
  [[nodiscard]] bool has_delivered() const { return has_delivered_; }

  // As a socket's buffer goes with its process.
  void drop_unread() {
    packets_.clear();
    has_delivered_ = false;
  }

  RecoveryConfig repairs(bool by_requests, bool by_refills, Nanos wait = 5 * kMillisecond) {
    RecoveryConfig config{.window = {.wait = wait}, .ids = {"DESK", sim::kPillarProduct}};
    if (names_sessions(feed_)) {
      if (by_requests) config.rerequest = [this] { return std::make_unique<Datagrams>(*this); };
      if (by_refills) config.snapshot_server = stream({});
      if (has_snap_server) config.snap_servers = {stream(0)};
      return config;
    }
    if (by_requests || (by_refills && feed_ == Feed::kPillar)) config.rerequest = stream({});
    for (u32 channel = 0; channel < exchange.feed().channels(); ++channel) {
      if (by_requests) config.repair_lines.push_back(group(sim::Multicast::Group::kRepairs, channel));
      if (!by_refills) continue;
      config.channel_snapshot_servers.push_back(
          feed_ == Feed::kPitch ? stream(channel) : group(sim::Multicast::Group::kRefreshes, channel));
    }
    return config;
  }

  void step(Nanos now) { step(now, now); }

  // An exchange with a calendar has a clock of its own.
  void step(Nanos now, Nanos exchange_time) {
    now_ = now;
    exchange.step(exchange_time);
    for (const sim::Multicast& answer : std::exchange(exchange.repair_server().outbox, {})) {
      if (answer.group == sim::Multicast::Group::kRepairs && random_.chance(reply_loss_percent)) continue;
      if (const auto member = members_[{answer.group, answer.channel}].lock()) member->push_back(answer.packet);
    }
  }

  std::optional<u32> dark_channel;
  bool is_connected = true;  // For the lines.
  bool has_line_b = true;
  bool serves_streams = true;
  bool has_snap_server = false;  // IEX's, for the next repairs().
  u32 reply_loss_percent = 0;
  Nanos received_unix = 0;  // The stamp of the packets that the lines deliver.
  sim::LiveExchange exchange;

 private:
  class Datagrams final : public Connection {
   public:
    explicit Datagrams(FakeNetwork& network) : network_(network) {}

    bool is_open() override { return true; }
    void send(ByteView bytes) override {
      for (Bytes& reply : network_.exchange.repair_server().answer(bytes)) {
        if (!network_.random_.chance(network_.reply_loss_percent)) waiting->push_back(std::move(reply));
      }
    }
    std::size_t receive(std::span<u8> into) override {
      if (waiting->empty()) return 0;
      const std::size_t bytes = waiting->front().size();
      std::ranges::copy(waiting->front(), into.begin());
      waiting->pop_front();
      return bytes;
    }
    [[nodiscard]] std::string ending() const override { return {}; }

    std::shared_ptr<std::deque<Bytes>> waiting = std::make_shared<std::deque<Bytes>>();

   private:
    FakeNetwork& network_;
  };

  // It is cut into pieces of any length, with pauses between.
  class Stream final : public Connection {
   public:
    Stream(FakeNetwork& network, std::optional<u8> spin_channel)
        : network_(network),
          session_(network.exchange.session()),
          service_(network.exchange.repair_server().accept(spin_channel)) {}

    bool is_open() override { return network_.serves_streams && session_ == network_.exchange.session(); }
    void send(ByteView bytes) override {
      if (is_open()) service_->receive(bytes);
    }
    std::size_t receive(std::span<u8> into) override {
      if (is_open()) service_->tick(network_.now_);
      has_ended_ = !is_open() || (service_->unsent().empty() && service_->is_done());
      if (has_ended_ || network_.random_.chance(20)) return 0;
      const ByteView unsent = service_->unsent();
      const std::size_t bytes = std::min({unsent.size(), into.size(), std::size_t{network_.random_.spread(1, 16)}});
      std::ranges::copy(unsent.first(bytes), into.begin());
      service_->mark_sent(bytes);
      return bytes;
    }
    [[nodiscard]] std::string ending() const override {
      return has_ended_ || !network_.serves_streams ? "the server hung up" : "";
    }

   private:
    FakeNetwork& network_;
    u32 session_;
    std::unique_ptr<sim::StreamService> service_;
    bool has_ended_ = false;
  };

  Dial stream(std::optional<u8> spin_channel) {
    return [this, spin_channel] { return std::make_unique<Stream>(*this, spin_channel); };
  }

  Dial group(sim::Multicast::Group group, u8 channel) {
    return [this, group, channel] {
      auto member = std::make_unique<Datagrams>(*this);
      members_[{group, channel}] = member->waiting;
      return member;
    };
  }

  Feed feed_;
  Nanos now_ = 0;
  std::map<std::pair<sim::Multicast::Group, u8>, std::weak_ptr<std::deque<Bytes>>> members_;
  sim::Random random_;
  Script packets_;
  bool has_delivered_ = false;
};

}  // namespace depthwall::test
