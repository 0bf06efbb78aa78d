// A publisher and a subscriber joined in memory, on a fake clock.
#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <numeric>

#include "aggregator/relay.hpp"
#include "common/link/publisher.hpp"
#include "common/link/subscriber.hpp"
#include "tests/support/images.hpp"

namespace depthwall::test {

inline std::vector<u64> one_to(u64 last) {
  std::vector<u64> numbers(last);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

struct Wire final : Transport {
  PeerId connect(const Address& /*address*/) override { return 0; }
  void send(PeerId /*peer*/, std::shared_ptr<const Bytes> message) override { frames.push_back(*message); }
  void send_part(PeerId /*peer*/, const Block& part) override {
    parts.emplace_back(part.data.get(), part.data.get() + part.size);
  }
  void close(PeerId /*peer*/) override { ++closes; }
  [[nodiscard]] std::size_t backlog(PeerId /*peer*/) const override { return 0; }
  [[nodiscard]] u16 listening_port() const override { return 0; }
  std::optional<TransportEvent> poll() override {
    if (events.empty()) return {};
    TransportEvent event = events.front();
    events.pop_front();
    return event;
  }

  void dial(PeerId peer, u64 token) {
    Bytes message(8);
    store_little<8>(message.data(), token);
    events.insert(events.end(),
                  {{TransportEvent::Kind::kAccepted, peer}, {TransportEvent::Kind::kMessage, peer, message}});
  }

  std::deque<TransportEvent> events;
  std::deque<Bytes> frames;
  std::deque<Bytes> parts;  // They go ahead of the frames.
  int closes = 0;
};

struct WireEnd final : Uplink {
  explicit WireEnd(Wire& from) : wire(from) {}
  std::optional<TransportEvent> receive(Nanos /*now*/) override {
    if (wire.frames.empty() || !fault.empty()) return {};
    std::deque<Bytes>& queue = wire.parts.empty() ? wire.frames : wire.parts;
    TransportEvent event{wire.parts.empty() ? TransportEvent::Kind::kMessage : TransportEvent::Kind::kPart, 0,
                         queue.front()};
    queue.pop_front();
    return event;
  }
  void send(const Bytes& message) override { wire.events.push_back({TransportEvent::Kind::kMessage, peer, message}); }
  [[nodiscard]] u64 connections() const override { return peer; }
  void reconnect(const std::string& why, Nanos /*now*/) override { fault = why; }
  [[nodiscard]] const std::string& problem() const override { return fault; }
  [[nodiscard]] std::string name() const override { return "wire"; }

  Wire& wire;
  std::string fault;
  PeerId peer = 1;
};

class Link : public testing::Test, public VenueListener {
 protected:
  explicit Link(const Interest& interest = {})
      : subscriber(std::unique_ptr<Uplink>(end), metrics, {.interest = interest}) {}

  void SetUp() override {
    source.apply(
        Changes().symbol(7, "ABC").level(7, kBid, 10, 100).trade(7, 10, 5).symbol(9, "XYZ").level(9, kAsk, 3, 1));
    relay.on_snapshot(source, now);
    wire.dial(1, token);
    settle();
  }

  void on_snapshot(const VenueImage& image, Nanos /*now*/) override {
    copy = &image;
    ++snapshots;
  }

  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received*/, Nanos /*now*/) override {
    if (image.info.state == State::kClosed && !rows_at_close) rows_at_close = rows_of(image);
    for (const Trade& trade : changes.trades) tape.push_back(trade.shares);
  }

  void publish(const Changes& changes) {
    relay.on_update(source, source.apply(changes), 0, now);
    publisher.step(now);
  }

  void step(Nanos passed = 0) {
    now += passed;
    publisher.step(now);
    subscriber.step(*this, now);
  }

  // Enough round trips for a snapshot, an interest and its depth.
  void settle() {
    for (int trip = 0; trip < 4; ++trip) step();
  }

  [[nodiscard]] const SymbolImage& copy_of(const std::string& name) const {
    return *copy->by_name().find(name)->second;
  }

  void expect_equal_copy() const {
    EXPECT_EQ(rows_of(*copy), rows_of(source));
    EXPECT_EQ(copy->info.state, State::kLive);
  }

  // And nothing of the frame is seen.
  void expect_fault(const std::string& cause) {
    const std::string before = rows_of(*copy);
    step();
    EXPECT_THAT(subscriber.uplink().problem(), testing::HasSubstr(cause));
    EXPECT_EQ(copy->info.state, State::kStale);
    EXPECT_EQ(rows_of(*copy), before);
    const Labels labels{{"source", "wire"}};
    EXPECT_EQ(metrics.gauge("link_up", "", labels).value(), 0);
    EXPECT_EQ(metrics.counter("link_checksum_mismatches_total", "", labels).value(), cause == "checksum" ? 1 : 0);
  }

  Nanos now = kHour;
  Metrics metrics;
  Wire wire;
  TestVenue source = venue_named("XNAS");
  Publisher publisher{&wire, metrics};
  Relay relay{publisher};
  u64 token = publisher.roster().issue_token(now);
  WireEnd* end = new WireEnd(wire);
  Subscriber subscriber;
  const VenueImage* copy = nullptr;
  int snapshots = 0;
  std::vector<u64> tape;  // Shares.
  std::optional<std::string> rows_at_close;
};

class NamedInterest : public Link {
 protected:
  NamedInterest() : Link(of({"ABC", "LATE"})) {}

  static Interest of(std::vector<std::string> symbols) { return {false, true, std::move(symbols)}; }
};

}  // namespace depthwall::test
