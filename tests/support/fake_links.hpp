// Links between simulated hosts, on a fake clock. Like UCX's, each keeps its order, or breaks.
#pragma once

#include <deque>

#include "common/link/publisher.hpp"
#include "common/link/uplink.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {

struct FakeHost {
  std::string name;
  Nanos clock_error = 0;
  bool is_cut_off = false;
  Nanos read_pause = 0;  // After each frame.
  class FakeListener* listener = nullptr;
};

struct FakeConnection {
  struct Message {
    std::shared_ptr<const Bytes> bytes;
    Nanos due;
    TransportEvent::Kind kind = TransportEvent::Kind::kMessage;
  };

  const FakeHost* client;
  std::deque<Message> to_client;
  std::deque<Message> to_server;
  std::size_t unread_bytes = 0;
  bool is_accepted = false;
  bool is_closed = false;
};

// What all the links share.
struct FakeWeather {
  // A lost packet is sent again, and holds up what follows.
  Nanos arrival() {
    Nanos due = now + random.below(2 * kMillisecond);
    while (random.chance(loss_percent)) due += 10 * kMillisecond;
    return due;
  }

  sim::Random random;
  Nanos now = kHour;
  u32 loss_percent = 0;
  u32 damage_per_thousand = 0;  // Frames that vanish, come twice, change places or have a bit flipped.
  std::function<void(Bytes& frame)> tamper;
};

class FakeListener final : public Transport {
 public:
  FakeListener(FakeHost& host, FakeWeather& weather) : host_(host), weather_(weather) { host.listener = this; }
  FakeListener(const FakeListener&) = delete;
  FakeListener& operator=(const FakeListener&) = delete;
  ~FakeListener() override {
    host_.listener = nullptr;
    for (const auto& [peer, connection] : peers_) connection->is_closed = true;
  }

  std::shared_ptr<FakeConnection> dial(const FakeHost& client) {
    Bytes token(sizeof(u64));
    store_little<8>(token.data(), publisher->roster().issue_token(weather_.now));
    auto connection = std::make_shared<FakeConnection>(FakeConnection{&client});
    connection->to_server.push_back({std::make_shared<const Bytes>(token), weather_.arrival()});
    return peers_[++last_peer_] = connection;
  }

  void send(PeerId peer, std::shared_ptr<const Bytes> message) override {
    carry(peer, *message, TransportEvent::Kind::kMessage);
  }

  void send_part(PeerId peer, const Block& part) override {
    carry(peer, Bytes(part.data.get(), part.data.get() + part.size), TransportEvent::Kind::kPart);
  }

  void close(PeerId peer) override {
    if (const auto entry = peers_.extract(peer)) entry.mapped()->is_closed = true;
  }

  std::optional<TransportEvent> poll() override {
    for (const auto& [peer, connection] : peers_) {
      if (host_.is_cut_off || connection->client->is_cut_off) continue;
      if (!std::exchange(connection->is_accepted, true)) return TransportEvent{TransportEvent::Kind::kAccepted, peer};
      if (connection->is_closed) return TransportEvent{TransportEvent::Kind::kClosed, peers_.extract(peer).key()};
      if (connection->to_server.empty() || connection->to_server.front().due > weather_.now) continue;
      TransportEvent event{TransportEvent::Kind::kMessage, peer, *connection->to_server.front().bytes};
      connection->to_server.pop_front();
      return event;
    }
    return {};
  }

  [[nodiscard]] std::size_t backlog(PeerId peer) const override {
    return peers_.contains(peer) ? peers_.at(peer)->unread_bytes : 0;
  }

  PeerId connect(const Address& /*address*/) override { return 0; }
  [[nodiscard]] u16 listening_port() const override { return 0; }

  Publisher* publisher = nullptr;

 private:
  // Any frame may be damaged, and any part, in any byte.
  void carry(PeerId peer, Bytes bytes, TransportEvent::Kind kind) {
    const auto found = peers_.find(peer);
    if (found == peers_.end()) return;
    FakeConnection& connection = *found->second;
    const bool is_part = kind == TransportEvent::Kind::kPart;
    const bool is_frame = !is_part && bytes.size() >= sizeof(FrameHeader);
    if (is_frame && weather_.tamper) weather_.tamper(bytes);
    // Large ones are few, so they are hit more often.
    const u32 odds = weather_.damage_per_thousand * (bytes.size() > 4096 ? 50 : 1);
    const u32 damage = (is_frame || is_part) && weather_.random.below(1000) < odds ? weather_.random.below(4) : 4;
    if (damage == 3) bytes[weather_.random.below(bytes.size())] ^= 1U << weather_.random.below(8);
    const FakeConnection::Message sent{std::make_shared<const Bytes>(std::move(bytes)), weather_.arrival(), kind};
    for (u32 copies = damage < 2 ? 2 * damage : 1; copies > 0; --copies) {
      connection.to_client.insert(connection.to_client.end() - (damage == 2 && !connection.to_client.empty() ? 1 : 0),
                                  sent);
      connection.unread_bytes += sent.bytes->size();
    }
  }

  FakeHost& host_;
  FakeWeather& weather_;
  std::map<PeerId, std::shared_ptr<FakeConnection>> peers_;
  PeerId last_peer_ = 0;
};

class FakeUplink final : public Uplink {
 public:
  FakeUplink(const FakeHost& own, const FakeHost& server, FakeWeather& weather)
      : own_(own), server_(server), weather_(weather) {}
  FakeUplink(const FakeUplink&) = delete;
  FakeUplink& operator=(const FakeUplink&) = delete;
  ~FakeUplink() override { close_connection(); }

  std::optional<TransportEvent> receive(Nanos now) override {
    if (own_.is_cut_off || server_.is_cut_off || now < wait_until_) return {};
    if (!connection_ && server_.listener != nullptr) {
      connection_ = server_.listener->dial(own_);
      ++connections_;
    }
    if (!connection_) return {};
    std::deque<FakeConnection::Message>& messages = connection_->to_client;
    if (messages.empty() || messages.front().due > now) {
      if (connection_->is_closed) reconnect("the connection closed", now);
      return {};
    }
    TransportEvent event{messages.front().kind, 0, *messages.front().bytes};
    messages.pop_front();
    connection_->unread_bytes -= event.message.size();
    wait_until_ = now + own_.read_pause;
    problem_.clear();
    return event;
  }

  void send(const Bytes& message) override {
    if (connection_) connection_->to_server.push_back({std::make_shared<const Bytes>(message), weather_.arrival()});
  }

  void reconnect(const std::string& why, Nanos now) override {
    close_connection();
    problem_ = why;
    wait_until_ = now + 200 * kMillisecond;
  }

  [[nodiscard]] u64 connections() const override { return connections_; }
  [[nodiscard]] const std::string& problem() const override { return problem_; }
  [[nodiscard]] std::string name() const override { return server_.name; }

 private:
  void close_connection() {
    if (connection_) std::exchange(connection_, nullptr)->is_closed = true;
  }

  const FakeHost& own_;
  const FakeHost& server_;
  FakeWeather& weather_;
  std::shared_ptr<FakeConnection> connection_;
  u64 connections_ = 0;
  Nanos wait_until_ = 0;
  std::string problem_ = "connecting";
};

}  // namespace depthwall::test
