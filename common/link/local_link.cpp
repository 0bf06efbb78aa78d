#include "common/link/local_link.hpp"

#include <atomic>
#include <deque>
#include <mutex>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

class Queue {
 public:
  void push(TransportEvent event) {
    const std::scoped_lock lock(mutex_);
    events_.push_back(std::move(event));
    has_any_.store(true, std::memory_order_relaxed);
  }

  std::optional<TransportEvent> pop() {
    if (!has_any_.load(std::memory_order_relaxed)) return {};
    const std::scoped_lock lock(mutex_);
    TransportEvent event = std::move(events_.front());
    events_.pop_front();
    has_any_.store(!events_.empty(), std::memory_order_relaxed);
    return event;
  }

 private:
  std::mutex mutex_;
  std::deque<TransportEvent> events_;
  std::atomic<bool> has_any_{false};
};

struct Queues {
  Queue down;
  Queue up;
};

class ServerEnd final : public Transport {
 public:
  explicit ServerEnd(std::shared_ptr<Queues> queues) : queues_(std::move(queues)) {}

  PeerId connect(const Address& /*address*/) override { return 0; }
  void send(PeerId /*peer*/, std::shared_ptr<const Bytes> message) override {
    queues_->down.push({TransportEvent::Kind::kMessage, 0, *message});
  }
  void send_part(PeerId /*peer*/, const Block& part) override {
    queues_->down.push({TransportEvent::Kind::kPart, 0, {}, part});
  }
  void close(PeerId /*peer*/) override { throw Failure("a subscriber within this process broke the link's rules"); }
  std::optional<TransportEvent> poll() override { return queues_->up.pop(); }
  [[nodiscard]] std::size_t backlog(PeerId /*peer*/) const override { return 0; }
  [[nodiscard]] u16 listening_port() const override { return 0; }

 private:
  std::shared_ptr<Queues> queues_;
};

class SubscriberEnd final : public Uplink {
 public:
  explicit SubscriberEnd(std::shared_ptr<Queues> queues) : queues_(std::move(queues)) {}

  std::optional<TransportEvent> receive(Nanos /*now*/) override { return queues_->down.pop(); }
  void send(const Bytes& message) override { queues_->up.push({TransportEvent::Kind::kMessage, 0, message}); }
  void reconnect(const std::string& why, Nanos /*now*/) override {
    throw Failure("this process's own books cannot be read: {}", why);
  }
  [[nodiscard]] u64 connections() const override { return 1; }
  [[nodiscard]] const std::string& problem() const override { return no_problem_; }
  [[nodiscard]] std::string name() const override { return {}; }

 private:
  std::shared_ptr<Queues> queues_;
  std::string no_problem_;
};

}  // namespace

LocalLink make_local_link() {
  const auto queues = std::make_shared<Queues>();
  return {std::make_unique<ServerEnd>(queues), std::make_unique<SubscriberEnd>(queues)};
}

}  // namespace depthwall
