// Puts a live exchange on the network: its lines, and its repair servers over UDP and TCP.
#pragma once

#include <list>

#include "node/receive/line_socket.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::sim {

struct ServerConfig {
  std::vector<Address> lines;  // Each line has an address for each of the exchange's channels.
  Address interface;
  std::optional<Address> rerequest;  // With port 0, the system chooses.
  std::optional<Address> stream;     // What RepairServer::accept() serves.
  double reply_loss_percent = 0;
  Nanos reply_delay = 0;  // Before each UDP reply, and before a stream's first byte.
  std::optional<Address> interface_b;
  std::vector<Address> spins;  // These have one for each channel, or none.
  std::vector<Address> repair_lines;
  std::vector<Address> refresh_lines;
};

class ExchangeServer {
 public:
  static constexpr std::size_t kClientsMax =
      8;  // For each server. Each may hold a whole snapshot. Others are hung up on.

  // The servers set the exchange's lines and services.
  ExchangeServer(LiveConfig exchange, const ServerConfig& config);

  int step(Nanos now);

  LiveExchange& exchange() { return exchange_; }
  [[nodiscard]] Address rerequest_address() const { return local_address(requests_socket_); }
  [[nodiscard]] Address stream_address() const { return local_address(listener_); }
  [[nodiscard]] Address spin_address(u32 channel) const { return local_address(spin_listeners_[channel]); }
  [[nodiscard]] u64 requests() const { return requests_; }
  [[nodiscard]] u64 connections() const { return connections_; }

 private:
  struct Reply {
    Nanos due;
    sockaddr_in to;
    Bytes packet;
  };

  struct Client {
    Descriptor socket;
    std::unique_ptr<StreamService> service;
    Nanos serve_from;
    Nanos heard_at;
  };

  int answer_requests(Nanos now);
  void accept_on(const Descriptor& listener, std::optional<u8> spin_channel, Nanos now);
  int serve_streams(Nanos now);
  int multicast_answers(Nanos now);

  ServerConfig config_;
  LineSender sender_;
  Descriptor requests_socket_;
  Descriptor listener_;
  std::vector<Descriptor> spin_listeners_;
  std::array<LineSender, 2> answer_senders_;  // By Multicast::Group.
  std::deque<std::pair<Nanos, Multicast>> answers_;
  Random random_;
  LiveExchange exchange_;
  std::deque<Reply> replies_;
  std::list<Client> clients_;
  u32 clients_session_ = 0;
  u64 requests_ = 0;
  u64 connections_ = 0;
};

}  // namespace depthwall::sim
