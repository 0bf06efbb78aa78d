#include "tools/sim/exchange_server.hpp"

#include "common/base/error.hpp"

namespace depthwall::sim {
namespace {

constexpr std::size_t kRepliesMax = 65536;

Descriptor serve_on(const std::optional<Address>& address, int type) {
  if (!address) return Descriptor();
  Descriptor socket = bind_socket(*address, type);
  if (type == SOCK_STREAM && listen(socket.get(), 16) != 0) {
    throw Failure("cannot listen on {}: {}", address->text(), errno_text());
  }
  return socket;
}

u32 channels_of(const LiveConfig& exchange) { return names_sessions(exchange.feed) ? 1 : exchange.exchange.channels; }

LiveConfig with_services(LiveConfig exchange, const ServerConfig& config) {
  exchange.lines = config.lines.size() / channels_of(exchange);
  exchange.serves_repairs = config.rerequest || config.stream;
  exchange.serves_snapshots =
      (config.stream && exchange.feed == Feed::kItch) || !config.spins.empty() || !config.refresh_lines.empty();
  return exchange;
}

}  // namespace

ExchangeServer::ExchangeServer(LiveConfig exchange, const ServerConfig& config)
    : config_(config),
      sender_(config.lines, config.interface, config.interface_b, channels_of(exchange)),
      requests_socket_(serve_on(config.rerequest, SOCK_DGRAM)),
      listener_(serve_on(config.stream, SOCK_STREAM)),
      answer_senders_{LineSender(config.repair_lines, config.interface, {}, channels_of(exchange)),
                      LineSender(config.refresh_lines, config.interface, {}, channels_of(exchange))},
      random_(exchange.faults.seed, 0x5E12),
      exchange_(with_services(std::move(exchange), config),
                [this](u32 line, ByteView packet, u32 channel) { sender_.send(line, packet, channel); }) {
  for (const Address& spin : config.spins) spin_listeners_.push_back(serve_on(spin, SOCK_STREAM));
}

int ExchangeServer::answer_requests(Nanos now) {
  int work = 0;
  for (std::array<u8, 2048> request; work < 256; ++work, ++requests_) {
    sockaddr_in from{};
    socklen_t size = sizeof from;
    const ssize_t got =
        recvfrom(requests_socket_.get(), request.data(), request.size(), 0, reinterpret_cast<sockaddr*>(&from), &size);
    if (got < 0) break;
    for (Bytes& packet : exchange_.repair_server().answer(std::span(request).first(got))) {
      if (random_.fine_chance(config_.reply_loss_percent) || replies_.size() == kRepliesMax) continue;
      replies_.push_back({now + config_.reply_delay, from, std::move(packet)});
    }
  }
  for (; !replies_.empty() && replies_.front().due <= now; replies_.pop_front()) {
    const auto& [due, to, packet] = replies_.front();
    sendto(requests_socket_.get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }
  return work;
}

int ExchangeServer::multicast_answers(Nanos now) {
  for (Multicast& answer : exchange_.repair_server().outbox) {
    const bool is_lost = answer.group == Multicast::Group::kRepairs && random_.fine_chance(config_.reply_loss_percent);
    if (!is_lost && answers_.size() < kRepliesMax) answers_.emplace_back(now + config_.reply_delay, std::move(answer));
  }
  exchange_.repair_server().outbox.clear();
  int work = 0;
  for (; !answers_.empty() && answers_.front().first <= now; answers_.pop_front(), ++work) {
    const Multicast& answer = answers_.front().second;
    answer_senders_[static_cast<u8>(answer.group)].send(answer.packet, answer.channel);
  }
  return work;
}

void ExchangeServer::accept_on(const Descriptor& listener, std::optional<u8> spin_channel, Nanos now) {
  Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (socket.get() < 0 || clients_.size() >= kClientsMax * (1 + spin_listeners_.size())) return;
  clients_.push_back(
      {std::move(socket), exchange_.repair_server().accept(spin_channel), now + config_.reply_delay, now});
  ++connections_;
}

int ExchangeServer::serve_streams(Nanos now) {
  if (config_.stream) accept_on(listener_, {}, now);
  for (u32 channel = 0; channel < spin_listeners_.size(); ++channel) accept_on(spin_listeners_[channel], channel, now);
  int work = 0;
  clients_.remove_if([&](Client& client) {
    std::array<u8, 2048> in;
    const ssize_t got = recv(client.socket.get(), in.data(), in.size(), 0);
    if (got == 0 || (got < 0 && errno != EAGAIN)) return true;
    if (got > 0) client.service->receive(std::span(in).first(got));
    if (now < client.serve_from) return false;
    client.service->tick(now);
    const ByteView out = client.service->unsent();
    if (out.empty() && client.service->is_done()) return true;
    // A little at a time, so that the lines keep their pace.
    const ssize_t sent =
        send(client.socket.get(), out.data(), std::min<std::size_t>(out.size(), 1 << 18), MSG_NOSIGNAL);
    client.service->mark_sent(std::max<ssize_t>(sent, 0));
    work += sent > 0 ? 1 : 0;
    if (got > 0 || sent > 0) client.heard_at = now;
    return now - client.heard_at > client.service->patience() + config_.reply_delay;
  });
  return work;
}

int ExchangeServer::step(Nanos now) {
  int work = exchange_.step(now);
  if (std::exchange(clients_session_, exchange_.session()) != exchange_.session()) {
    clients_.clear();
    answers_.clear();
  }
  if (config_.rerequest) work += answer_requests(now);
  if (config_.stream || !spin_listeners_.empty()) work += serve_streams(now);
  return work + multicast_answers(now);
}

}  // namespace depthwall::sim
