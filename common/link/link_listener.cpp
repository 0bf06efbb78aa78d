#include "common/link/link_listener.hpp"

#include "common/base/interfaces.hpp"
#include "common/base/socket.hpp"
#include "common/link/encrypted_transport.hpp"

namespace depthwall {
namespace {

// One UCX listener on 0.0.0.0 would answer over any interface, even one that its peer cannot reach.
class ListenerOnEachAddress final : public Transport {
 public:
  ListenerOnEachAddress(u16 port, int gpu) {
    const Descriptor reserved = bind_socket({INADDR_ANY, port}, SOCK_STREAM);  // So it is free on every address.
    port_ = local_address(reserved).port;
    for (const Address& own : own_addresses(port_)) listeners_.push_back({listen_with_ucx(own, gpu)});
    if (listeners_.empty()) throw Failure("cannot listen on 0.0.0.0 (--listen): no interface is up");
  }

  PeerId connect(const Address& /*address*/) override { throw std::logic_error("a listener does not dial"); }

  void send(PeerId peer, std::shared_ptr<const Bytes> message) override {
    transport_of(peer).send(inner_id(peer), std::move(message));
  }
  void send_part(PeerId peer, const Block& part) override { transport_of(peer).send_part(inner_id(peer), part); }

  void close(PeerId peer) override {
    listeners_[peer % listeners_.size()].peers.erase(peer);
    transport_of(peer).close(inner_id(peer));
  }

  std::optional<TransportEvent> poll() override {
    const Nanos now = steady_now();
    for (std::size_t tries = 0; tries < listeners_.size(); ++tries) {
      turn_ = (turn_ + 1) % listeners_.size();
      Listener& listener = listeners_[turn_];
      if (listener.peers.empty() && now < listener.poll_at) continue;
      listener.poll_at = now + kMillisecond;  // A poll can be a system call, and most addresses have no peers.
      std::optional<TransportEvent> event = listener.transport->poll();
      if (!event) continue;
      event->peer = event->peer * listeners_.size() + turn_;
      if (event->kind == TransportEvent::Kind::kAccepted) listener.peers.insert(event->peer);
      if (event->kind == TransportEvent::Kind::kClosed) listener.peers.erase(event->peer);
      return event;
    }
    return {};
  }

  [[nodiscard]] std::size_t backlog(PeerId peer) const override { return transport_of(peer).backlog(inner_id(peer)); }
  [[nodiscard]] u16 listening_port() const override { return port_; }
  [[nodiscard]] std::string paths_to(PeerId peer) const override { return transport_of(peer).paths_to(inner_id(peer)); }

 private:
  struct Listener {
    std::unique_ptr<Transport> transport;
    std::set<PeerId> peers;
    Nanos poll_at = 0;
  };

  [[nodiscard]] Transport& transport_of(PeerId peer) const { return *listeners_[peer % listeners_.size()].transport; }
  [[nodiscard]] PeerId inner_id(PeerId peer) const { return peer / listeners_.size(); }

  std::vector<Listener> listeners_;
  std::size_t turn_ = 0;
  u16 port_ = 0;
};

}  // namespace

std::unique_ptr<Transport> listen_for_links(const Address& address, int gpu, LinkKeys* keys) {
  std::unique_ptr<Transport> plain = address.ip == INADDR_ANY
                                         ? std::make_unique<ListenerOnEachAddress>(address.port, gpu)
                                         : listen_with_ucx(address, gpu);
  return keys == nullptr ? std::move(plain) : encrypt_listener(std::move(plain), *keys);
}

}  // namespace depthwall
