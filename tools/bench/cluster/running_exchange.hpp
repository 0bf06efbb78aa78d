// A simulated exchange on loopback, on a thread of its own.
#pragma once

#include "common/service/run_loop.hpp"
#include "tools/sim/exchange_server.hpp"

namespace depthwall::bench {

class RunningExchange {
 public:
  RunningExchange(const sim::LiveConfig& exchange, const sim::ServerConfig& server)
      : session_messages_(exchange.messages), server_(exchange, server) {}

  // Returns the last sequence that it sent.
  u64 fall_silent() {
    wants_silence_ = true;
    while (!is_silent_ && !stop_requested()) std::this_thread::yield();
    return sent;
  }

  [[nodiscard]] Address snapshot_address() const { return server_.stream_address(); }

  std::atomic<Nanos> connected_at{0};   // The first connection since this was last zeroed.
  std::atomic<u64> snapshot_orders{0};  // At that time.
  std::atomic<u64> sent{0};             // In this session.
  std::atomic<u64> sent_in_all{0};
  std::atomic<u64> delivered{0};        // Packets, over the lines.
  std::atomic<Nanos> longest_pause{0};  // Between two steps, since this was last zeroed.

 private:
  int step(Nanos now) {
    const Nanos pause = now - std::exchange(stepped_at_, now).value_or(now);
    if (pause > longest_pause) longest_pause = pause;
    if (wants_silence_) {
      server_.exchange().fall_silent();
      is_silent_ = true;
    }
    const u64 connections = server_.connections();
    const int work = server_.step(now);
    const sim::LiveExchange& exchange = server_.exchange();
    sent = exchange.feed().sent();
    sent_in_all = (exchange.session() - 1) * session_messages_ + sent;
    u64 packets = 0;
    for (const sim::FaultyLine& line : exchange.lines()) packets += line.delivered();
    delivered = packets;
    if (server_.connections() != connections && connected_at == 0) {
      snapshot_orders = server_.exchange().repair_server().snapshot_orders();
      connected_at = now;
    }
    return work;
  }

  u64 session_messages_;
  sim::ExchangeServer server_;
  std::optional<Nanos> stepped_at_;
  std::atomic<bool> wants_silence_{false};
  std::atomic<bool> is_silent_{false};
  BackgroundLoop loop_{[this](Nanos now) { return step(now); }};
};

}  // namespace depthwall::bench
