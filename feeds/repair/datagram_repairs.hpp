// The part that MoldUDP64 and IEX-TP share: a request is a datagram, and so is its answer.
#pragma once

#include <map>

#include "feeds/repair/repair_lines.hpp"
#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

class DatagramRepairs : public RepairProtocol {
 public:
  explicit DatagramRepairs(const RecoveryConfig& config) : config_(config) {}

  [[nodiscard]] Terms terms() const override {
    constexpr u64 kReplyMessages = 28;  // That many of ITCH's longest fit in one reply.
    return {config_.rerequest || !config_.channel_requests.empty(), kReplyMessages};
  }

  int receive(RepairSink& sink, Nanos /*now*/) override {
    int replies = 0;
    for (const auto& [number, server] : servers_) replies += offer_repairs(*server, reply_, sink, 0);
    return replies;
  }

  void ask(const RepairedChannel& channel, u64 first, u64 end, Nanos /*now*/) override {
    if (!config_.rerequest && channel.number() >= config_.channel_requests.size()) return;
    const u8 number = config_.rerequest ? 0 : channel.number();
    std::unique_ptr<Connection>& server = servers_[number];
    if (!server) server = dial(number);
    server->send(request(channel, first, end));
  }

  // By taking a new port.
  void forget_session() override {
    for (auto& [number, server] : servers_) server = dial(number);
  }

 protected:
  [[nodiscard]] virtual Bytes request(const RepairedChannel& channel, u64 first, u64 end) const = 0;

  const RecoveryConfig& config_;

 private:
  std::unique_ptr<Connection> dial(u8 number) {
    return config_.rerequest ? config_.rerequest() : config_.channel_requests[number]();
  }

  std::map<u8, std::unique_ptr<Connection>> servers_;  // By channel, unless one serves them all.
  Bytes reply_ = Bytes(65536);
};

}  // namespace depthwall
