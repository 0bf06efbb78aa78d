#include "tools/sim/exchange_server.hpp"

#include "common/core/error.hpp"

namespace depthwall::sim {
namespace {

constexpr Nanos kClientSilenceMax = 15 * kSecond;
constexpr std::size_t kRepliesMax = 65536;

Descriptor serve_on(const std::optional<Address>& address, int type) {
  if (!address) return Descriptor();
  Descriptor socket = bind_socket(*address, type);
  if (type == SOCK_STREAM && listen(socket.get(), 16) != 0) {
    throw Failure("cannot listen on {}: {}", address->text(), errno_text());
  }
  return socket;
}

LiveConfig with_services(LiveConfig exchange, const ServerConfig& config) {
  exchange.lines = config.lines.size();
  exchange.serves_repairs = config.rerequest || config.stream;
  exchange.serves_snapshots = config.stream && exchange.feed == Feed::kItch;
  return exchange;
}

}  // namespace

ExchangeServer::ExchangeServer(LiveConfig exchange, const ServerConfig& config)
    : config_(config),
      sender_(config.lines, config.interface, config.interface_b),
      requests_socket_(serve_on(config.rerequest, SOCK_DGRAM)),
      listener_(serve_on(config.stream, SOCK_STREAM)),
      random_(exchange.faults.seed, 0x5E12),
      exchange_(with_services(std::move(exchange), config),
                [this](u32 line, ByteView packet) { sender_.send(line, packet); }) {}

int ExchangeServer::answer_requests(Nanos now) {
  int work = 0;
  for (std::array<u8, 2048> request; work < 256; ++work, ++requests_) {
    sockaddr_in from{};
    socklen_t size = sizeof from;
    const ssize_t got =
        recvfrom(requests_socket_.get(), request.data(), request.size(), 0, reinterpret_cast<sockaddr*>(&from), &size);
    if (got < 0) break;
    for (Bytes& packet : exchange_.desk().answer(std::span(request).first(got))) {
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

int ExchangeServer::serve_streams(Nanos now) {
  if (Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
      socket.get() >= 0 && clients_.size() < kClientsMax) {
    clients_.push_back({std::move(socket), exchange_.desk().accept(), now + config_.reply_delay, now});
    ++connections_;
  }
  int work = 0;
  clients_.remove_if([&](Client& client) {
    std::array<u8, 2048> in;
    const ssize_t got = recv(client.socket.get(), in.data(), in.size(), 0);
    if (got == 0 || (got < 0 && errno != EAGAIN)) return true;
    if (got > 0) client.service->receive(std::span(in).first(got));
    if (now < client.serve_from) return false;
    const ByteView out = client.service->unsent();
    if (out.empty() && client.service->is_done()) return true;
    // A little at a time, so that the lines keep their pace.
    const ssize_t sent =
        send(client.socket.get(), out.data(), std::min<std::size_t>(out.size(), 1 << 18), MSG_NOSIGNAL);
    client.service->mark_sent(std::max<ssize_t>(sent, 0));
    work += sent > 0 ? 1 : 0;
    if (got > 0 || sent > 0) client.heard_at = now;
    return now - client.heard_at > kClientSilenceMax + config_.reply_delay;
  });
  return work;
}

int ExchangeServer::step(Nanos now) {
  int work = exchange_.step(now);
  if (std::exchange(clients_session_, exchange_.session()) != exchange_.session()) clients_.clear();
  if (config_.rerequest) work += answer_requests(now);
  if (config_.stream) work += serve_streams(now);
  return work;
}

}  // namespace depthwall::sim
