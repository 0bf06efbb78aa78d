// A simulated exchange's lines and repair servers, reached without sockets, so that a seed gives one history.
#pragma once

#include "node/recovery/recovery.hpp"
#include "tests/support/scripted_lines.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::test {

class FakeNetwork {
 public:
  explicit FakeNetwork(const sim::LiveConfig& config)
      : exchange(config,
                 [this](u32 line, ByteView packet) {
                   if (is_connected)
                     packets_.emplace_back(static_cast<Line>(line), Bytes(packet.begin(), packet.end()));
                 }),
        feed_(config.feed),
        random_(config.faults.seed, 77) {}

  std::unique_ptr<PacketSource> lines() {
    return std::make_unique<ScriptedLines>(packets_, feed_, exchange.lines().size());
  }
  Dial rerequests() {
    return [this] { return std::make_unique<Datagrams>(*this); };
  }
  Dial streams() {
    return [this] { return std::make_unique<Stream>(*this); };
  }

  bool is_connected = true;  // For the lines.
  bool serves_streams = true;
  u32 reply_loss_percent = 0;
  sim::LiveExchange exchange;

 private:
  class Datagrams final : public Connection {
   public:
    explicit Datagrams(FakeNetwork& network) : network_(network) {}

    bool is_open() override { return true; }
    void send(ByteView bytes) override {
      for (Bytes& reply : network_.exchange.desk().answer(bytes)) {
        if (!network_.random_.chance(network_.reply_loss_percent)) replies_.push_back(std::move(reply));
      }
    }
    std::size_t receive(std::span<u8> into) override {
      if (replies_.empty()) return 0;
      const std::size_t bytes = replies_.front().size();
      std::ranges::copy(replies_.front(), into.begin());
      replies_.pop_front();
      return bytes;
    }
    [[nodiscard]] std::string ending() const override { return {}; }

   private:
    FakeNetwork& network_;
    std::deque<Bytes> replies_;
  };

  // It is cut into pieces of any length, with pauses between.
  class Stream final : public Connection {
   public:
    explicit Stream(FakeNetwork& network)
        : network_(network), session_(network.exchange.session()), service_(network.exchange.desk().accept()) {}

    bool is_open() override { return network_.serves_streams && session_ == network_.exchange.session(); }
    void send(ByteView bytes) override {
      if (is_open()) service_->receive(bytes);
    }
    std::size_t receive(std::span<u8> into) override {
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

  Feed feed_;
  sim::Random random_;
  std::deque<std::pair<Line, Bytes>> packets_;
};

}  // namespace depthwall::test
