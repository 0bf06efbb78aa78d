#include "common/link/encrypted_transport.hpp"

#include <deque>
#include <map>

namespace depthwall {
namespace {

using Direction = LinkCipher::Direction;
using Kind = TransportEvent::Kind;

// A part travels as a message too, since the inner transport may land parts in GPU memory.
constexpr u8 kMessageLabel = 1;
constexpr u8 kPartLabel = 2;

class EncryptedTransport final : public Transport {
 public:
  EncryptedTransport(std::unique_ptr<Transport> inner, LinkKeys* issued, std::function<LinkKey()> next_key)
      : inner_(std::move(inner)), issued_(issued), next_key_(std::move(next_key)) {}

  PeerId connect(const Address& address) override {
    const LinkKey key = next_key_();
    const PeerId peer = inner_->connect(address);
    sessions_.try_emplace(peer, key, Direction::kToListener, Direction::kToDialer);
    Bytes id(sizeof key.id);
    store_little<8>(id.data(), key.id);
    inner_->send(peer, std::make_shared<const Bytes>(std::move(id)));
    return peer;
  }

  void send(PeerId peer, std::shared_ptr<const Bytes> message) override { send(peer, *message, kMessageLabel); }

  void send_part(PeerId peer, const Block& part) override {
    if (part.gpu < 0) return send(peer, {part.data.get(), part.size}, kPartLabel);
    const auto found = sessions_.find(peer);
    if (found == sessions_.end()) return;
    if (found->second.allows_gpu_parts) return inner_->send_part(peer, part);
    closed_.push_back(cut_off(peer, "GPU memory cannot be encrypted"));
  }

  void close(PeerId peer) override {
    sessions_.erase(peer);
    inner_->close(peer);
  }

  std::optional<TransportEvent> poll() override {
    if (!closed_.empty()) {
      TransportEvent event = std::move(closed_.front());
      closed_.pop_front();
      return event;
    }
    while (std::optional<TransportEvent> event = inner_->poll()) {
      if (event->kind == Kind::kClosed) sessions_.erase(event->peer);
      if (event->kind == Kind::kClosed || event->kind == Kind::kAccepted) return event;
      if (const auto found = sessions_.find(event->peer); found != sessions_.end()) {
        if (found->second.decrypt(*event)) return event;
        return cut_off(event->peer, "a message failed authentication");
      }
      if (!begin_session(*event)) return cut_off(event->peer, "its key is unknown, used or out of date");
    }
    return {};
  }

  [[nodiscard]] std::size_t backlog(PeerId peer) const override { return inner_->backlog(peer); }
  [[nodiscard]] u16 listening_port() const override { return inner_->listening_port(); }
  [[nodiscard]] std::string paths_to(PeerId peer) const override { return inner_->paths_to(peer); }

 private:
  struct Session {
    Session(const LinkKey& key, Direction out, Direction in)
        : sending(key.secret, out), receiving(key.secret, in), allows_gpu_parts(key.allows_gpu_parts) {}

    bool decrypt(TransportEvent& event) {
      if (event.kind == Kind::kPart) return allows_gpu_parts;
      const std::optional<u8> label = receiving.decrypt(event.message);
      if (label == kPartLabel) event.kind = Kind::kPart;
      return label.has_value();
    }

    LinkCipher sending;
    LinkCipher receiving;
    bool allows_gpu_parts;
  };

  bool begin_session(const TransportEvent& first) {
    if (issued_ == nullptr || first.kind != Kind::kMessage || first.message.size() != sizeof(u64)) return false;
    const std::optional<LinkKey> key = issued_->redeem(load_little<8>(first.message.data()), steady_now());
    if (key) sessions_.try_emplace(first.peer, *key, Direction::kToDialer, Direction::kToListener);
    return key.has_value();
  }

  void send(PeerId peer, ByteView plain, u8 label) {
    const auto found = sessions_.find(peer);
    if (found == sessions_.end()) return;
    try {
      inner_->send(peer, std::make_shared<const Bytes>(found->second.sending.encrypt(plain, label)));
    } catch (const std::bad_alloc&) {  // Each peer takes a copy, so one too many should not end the others' links.
      closed_.push_back(cut_off(peer, "out of memory"));
    }
  }

  TransportEvent cut_off(PeerId peer, std::string_view cause) {
    close(peer);
    return {.kind = Kind::kClosed, .peer = peer, .cause = cause};
  }

  std::unique_ptr<Transport> inner_;
  LinkKeys* issued_;                   // A listener has this,
  std::function<LinkKey()> next_key_;  // and a dialer this.
  std::map<PeerId, Session> sessions_;
  std::deque<TransportEvent> closed_;  // Peers that a send cut off, until poll() has said so.
};

}  // namespace

std::unique_ptr<Transport> encrypt_listener(std::unique_ptr<Transport> inner, LinkKeys& keys) {
  return std::make_unique<EncryptedTransport>(std::move(inner), &keys, nullptr);
}

std::unique_ptr<Transport> encrypt_dialer(std::unique_ptr<Transport> inner, std::function<LinkKey()> next_key) {
  return std::make_unique<EncryptedTransport>(std::move(inner), nullptr, std::move(next_key));
}

}  // namespace depthwall
