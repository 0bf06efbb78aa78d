#include "node/receive/udp_source.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/market/market_text.hpp"
#include "node/capture/venues/flow_profile.hpp"
#include "node/sequence/fast_path.hpp"
#include "node/sequence/lines/listening_clock.hpp"

namespace depthwall {
namespace {

std::vector<LineReceiver> open_receivers(const LinesConfig& config) {
  std::vector<LineReceiver> receivers;
  receivers.reserve(config.lines.size());
  for (std::size_t line = 0; line < config.lines.size(); ++line) {
    receivers.emplace_back(config.lines[line], config.interface_of(line / config.addresses), config.tap != nullptr);
  }
  return receivers;
}

// A slot is many times a small packet's size. So once the ring is this full, packets are moved together.
constexpr double kPackedFromFill = 0.125;

// Returns the bytes that they then take from `slots` on.
std::size_t pack(std::span<Datagram> datagrams, u8* slots) {
  std::size_t bytes = 0;
  for (Datagram& datagram : datagrams) {
    const std::size_t size = datagram.payload.size();
    if (size > LineReceiver::kSlotBytes) continue;
    datagram.payload = {static_cast<u8*>(std::memmove(slots + bytes, datagram.payload.data(), size)), size};
    bytes += align_up(size);
  }
  return bytes;
}

class UdpSource final : public PacketSource {
 public:
  UdpSource(const LinesConfig& config, Metrics& metrics)
      : feed_(config.feed), addresses_(config.addresses), receivers_(open_receivers(config)), tap_(config.tap) {
    for (u32 line = 0; line < config.line_count(); ++line) {
      const Labels labels{{"venue", config.venue}, {"line", line == kLineA ? "a" : "b"}};
      overflows_.push_back(&metrics.counter("socket_overflows_total",
                                            "Packets dropped by a full socket buffer, or for a bad checksum.", labels));
    }
  }

  int step(Sequencer& sequencer, Nanos now) override {
    const std::span<const u32> ready = ready_.find();
    const int packets = clock_.read_in_turns(now, ready.size(), LineReceiver::kBurst,
                                             [&](u32 turn) { return receive(ready[turn], sequencer); });
    if (now < count_at_) return packets;
    count_at_ = now + 100 * kMillisecond;
    for (u32 line = 0; line < lines(); ++line) {
      u64 overflows = 0;
      for (u32 address = 0; address < addresses_; ++address)
        overflows += receivers_[line * addresses_ + address].overflows();
      overflows_[line]->set(overflows);
    }
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return feed_; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] u32 lines() const override { return overflows_.size(); }
  [[nodiscard]] u32 addresses() const override { return addresses_; }
  [[nodiscard]] Nanos gap_clock(Nanos /*now*/) const override { return clock_.time(); }
  [[nodiscard]] std::string notice() const override {
    return other_ ? fmt::format("{} had packets of {}", name_of(other_->first), name_of(other_->second)) : "";
  }

 private:
  int receive(u32 index, Sequencer& sequencer) {
    const auto line = static_cast<Line>(index / addresses_);
    const auto address = static_cast<u8>(index % addresses_);
    constexpr std::size_t kBurst = LineReceiver::kBurst;
    u8* slots = sequencer.room() < kBurst ? nullptr : sequencer.reserve(kBurst * LineReceiver::kSlotBytes);
    if (slots == nullptr) return -1;
    const std::span<Datagram> datagrams = receivers_[index].receive(slots);
    if (datagrams.empty()) return 0;
    if (tap_ != nullptr && !tap_->take(receivers_[index].line(), datagrams)) return static_cast<int>(datagrams.size());
    sequencer.keep(sequencer.ring().fill() < kPackedFromFill ? datagrams.size() * LineReceiver::kSlotBytes
                                                             : pack(datagrams, slots));
    const u64 malformed = sequencer.counters().malformed;
    for (FastPath packets(sequencer); const Datagram& datagram : datagrams) {
      if (datagram.payload.size() <= LineReceiver::kSlotBytes) {
        packets.offer(line, datagram.payload, datagram.received_unix, address);
      } else {
        packets.offer_copy(line, datagram.payload, datagram.received_unix, address);
      }
    }
    sequencer.witness(line, datagrams.back().payload, datagrams.back().received_unix, address);
    if (sequencer.counters().malformed != malformed) [[unlikely]] {
      if (const std::optional<Feed> feed = feed_shown_by(datagrams.back().payload); feed && feed != feed_)
        other_ = {line, *feed};
    }
    return static_cast<int>(datagrams.size());
  }

  Feed feed_;
  u32 addresses_;
  std::vector<LineReceiver> receivers_;
  ReadyReceivers ready_{receivers_};
  std::vector<Meter*> overflows_;
  LineTap* tap_;
  ListeningClock clock_;
  Nanos count_at_ = 0;
  std::optional<std::pair<Line, Feed>> other_;  // The last that was seen on a line.
};

}  // namespace

std::unique_ptr<PacketSource> open_lines(const LinesConfig& config, Metrics& metrics) {
  return std::make_unique<UdpSource>(config, metrics);
}

}  // namespace depthwall
