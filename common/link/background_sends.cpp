#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "common/base/affinity.hpp"
#include "common/base/clock.hpp"
#include "common/link/transport.hpp"

namespace depthwall {
namespace {

class BackgroundSends final : public Transport {
 public:
  explicit BackgroundSends(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

  PeerId connect(const Address& address) override {
    const std::scoped_lock lock(inner_mutex_);
    return inner_->connect(address);
  }

  void send(PeerId peer, std::shared_ptr<const Bytes> message) override { submit({peer, std::move(message)}); }
  void send_part(PeerId peer, const Block& message) override { submit({peer, nullptr, message}); }

  void close(PeerId peer) override {
    submit({peer});
    forget(peer);
  }

  std::optional<TransportEvent> poll() override {
    if (!sender_.joinable() && peers_.size() > kInlinePeersMax) {
      sender_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
    } else if (sender_.joinable() && peers_.size() < kInlinePeersMax) {
      sender_ = {};
      take_turn();
    }
    std::optional<TransportEvent> event = has_events_.load(std::memory_order_acquire) ? queued_event()
                                          : sender_.joinable()                        ? std::nullopt
                                                                                      : inner_->poll();
    if (event && event->kind == TransportEvent::Kind::kClosed) forget(event->peer);
    if (event && event->kind == TransportEvent::Kind::kAccepted) {
      const std::scoped_lock lock(mutex_);
      peers_[event->peer];
    }
    return event;
  }

  [[nodiscard]] std::size_t backlog(PeerId peer) const override {
    if (!sender_.joinable()) return inner_->backlog(peer);
    const std::scoped_lock lock(mutex_);
    const auto found = peers_.find(peer);
    return found == peers_.end() ? 0 : found->second.queued + found->second.sending;
  }

  [[nodiscard]] u16 listening_port() const override { return port_; }

  [[nodiscard]] std::string paths_to(PeerId peer) const override {
    const std::scoped_lock lock(inner_mutex_);
    return inner_->paths_to(peer);
  }

 private:
  // With neither message, it closes the peer.
  struct Order {
    PeerId peer;
    std::shared_ptr<const Bytes> message;
    Block part;

    [[nodiscard]] std::size_t bytes() const { return message ? message->size() : part.size; }
  };

  struct Backlog {
    std::size_t queued = 0;
    std::size_t sending = 0;
  };

  void carry_out(const Order& order) {
    if (order.message) return inner_->send(order.peer, order.message);
    if (order.part) return inner_->send_part(order.peer, order.part);
    inner_->close(order.peer);
  }

  void submit(Order order) {
    if (!sender_.joinable()) return carry_out(order);
    const std::scoped_lock lock(mutex_);
    if (const auto found = peers_.find(order.peer); found != peers_.end()) found->second.queued += order.bytes();
    orders_.push_back(std::move(order));
  }

  void forget(PeerId peer) {
    const std::scoped_lock lock(mutex_);
    peers_.erase(peer);
  }

  std::optional<TransportEvent> queued_event() {
    const std::scoped_lock lock(mutex_);
    TransportEvent event = std::move(events_.front());
    events_.pop_front();
    has_events_.store(!events_.empty(), std::memory_order_release);
    return event;
  }

  // True when there was something to do.
  bool take_turn() {
    constexpr std::size_t kEventsMax = 1024;
    std::unique_lock shared(mutex_);
    const std::vector<Order> orders = std::exchange(orders_, {});
    const bool has_room = events_.size() < kEventsMax;
    shared.unlock();
    for (const Order& order : orders) {
      const std::scoped_lock lock(inner_mutex_);
      carry_out(order);
    }
    const std::scoped_lock lock(inner_mutex_);
    std::optional<TransportEvent> event = has_room ? inner_->poll() : std::nullopt;
    shared.lock();
    for (const Order& order : orders) {
      if (const auto found = peers_.find(order.peer); found != peers_.end()) found->second.queued -= order.bytes();
    }
    bool has_drained_some = false;
    for (auto& [peer, backlog] : peers_) {
      has_drained_some |= std::exchange(backlog.sending, inner_->backlog(peer)) != inner_->backlog(peer);
    }
    if (event) {
      events_.push_back(std::move(*event));
      has_events_.store(true, std::memory_order_release);
    }
    shared.unlock();
    return !orders.empty() || event || has_drained_some;
  }

  void work(const std::stop_token& stop) {
    leave_set_aside_core();
    for (Nanos worked_at = 0; !stop.stop_requested();) {
      if (take_turn()) worked_at = steady_now();
      if (steady_now() - worked_at > 100 * kMicrosecond) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  std::unique_ptr<Transport> inner_;
  u16 port_ = inner_->listening_port();
  mutable std::mutex inner_mutex_;  // Taken before the next.
  mutable std::mutex mutex_;        // Guards the three below, though the caller's thread alone adds or removes a peer.
  std::map<PeerId, Backlog> peers_;
  std::vector<Order> orders_;
  std::deque<TransportEvent> events_;
  std::atomic<bool> has_events_{false};
  std::jthread sender_;
};

}  // namespace

std::unique_ptr<Transport> with_background_sends(std::unique_ptr<Transport> inner) {
  return std::make_unique<BackgroundSends>(std::move(inner));
}

}  // namespace depthwall
