#include "node/capture/pcap_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "common/base/time_text.hpp"
#include "node/capture/capture_clock.hpp"
#include "node/capture/gate/gated_source.hpp"
#include "node/capture/gate/packet_gate.hpp"
#include "node/capture/replay_pace.hpp"
#include "node/capture/venues/timed_packets.hpp"

namespace depthwall {
namespace {

class PcapSource final : public GatedSource {
 public:
  PcapSource(std::unique_ptr<InputStream> stream, std::optional<Feed> feed, double speed, const CaptureChoice& choice)
      : stream_(std::move(stream)),
        chunks_(choice.backend && stream_->seekable_bytes() != 0 ? &stream_->share_with(*choice.backend) : nullptr),
        reader_(*stream_, feed, choice.address, choice.on_venue),
        pace_(speed),
        date_(choice.date),
        keeps_receive_times_(choice.keeps_receive_times) {}

  int step(Sequencer& sequencer, Nanos now) override {
    if (chunks_ != nullptr) chunks_->reclaim(sequencer.ring().tail());
    watch_order(sequencer);
    int work = gate_ ? gate_->release(sequencer) : 0;
    if (work == 0) work = offer_packets(sequencer, now);
    if (gate_ && packets_.finished()) gate_->admits_end(sequencer);
    reader_.review(sequencer.counters().lost != 0 || (finished() && sequencer.has_open_gap()));
    return work;
  }

  void play_by(TimeGate& gate) override { gate_.emplace(gate, feed()); }

  [[nodiscard]] std::optional<SourcePlace> place() const override {
    std::optional<SourcePlace> place = packets_.holds_copy() ? std::nullopt : reader_.place();
    if (place) place->time = arrival_;
    return place;
  }

  bool resume_at(const SourcePlace& place) override {
    clock_.move_to(arrival_ = place.time);
    return reader_.resume_at(place);
  }

  [[nodiscard]] Feed feed() const override { return reader_.feed(); }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return packets_.finished() && (!gate_ || gate_->is_empty()); }
  [[nodiscard]] Nanos gap_clock(Nanos /*now*/) const override { return clock_.now(); }
  [[nodiscard]] bool has_receive_times() const override { return true; }
  [[nodiscard]] Date given_date() const override { return date_; }
  [[nodiscard]] std::optional<double> progress() const override { return stream_->progress(); }
  [[nodiscard]] std::string damage() const override {
    const std::string damage = reader_.damage();
    return disorder_ + (disorder_.empty() || damage.empty() ? "" : "; ") + damage;
  }
  [[nodiscard]] std::string notice() const override { return reader_.notice(); }

  // Some captures count from 1970, or from a card's start.
  [[nodiscard]] Nanos arrival_time() const override {
    return is_dated(arrival_) && is_instant(arrival_) ? arrival_ : 0;
  }

 private:
  // A session that starts again before it began is a recording's first part, after its later ones. Merged lines step
  // back too, but not so far, and whole days may come in any order.
  void watch_order(const Sequencer& sequencer) {
    constexpr std::size_t kSessionsMax = 4096;
    const SequencerCounters& counters = sequencer.counters();
    const u64 starts = counters.sessions + counters.channel_restarts;
    if (std::exchange(starts_, starts) == starts || began_at_.size() == kSessionsMax) return;
    Nanos& began_at = began_at_[sequencer.session()];
    if (arrival_ < began_at && disorder_.empty()) {
      disorder_ =
          fmt::format("the capture's clock runs backwards, from {} to {}; join its parts in the order of their times",
                      format_instant(as_instant(began_at)), format_instant(as_instant(arrival_)));
    }
    if (std::exchange(sessions_, counters.sessions) != counters.sessions) began_at = arrival_;
  }

  // Packets that a silence sets free came before it, so they must be dated first. Clearing books takes a few steps.
  bool has_settled(const Sequencer& sequencer) {
    constexpr u32 kIdleSteps = 4;
    const std::size_t held = sequencer.held_packets();
    const bool is_idle = std::exchange(held_, held) == held && sequencer.ring().is_drained();
    idle_steps_ = is_idle ? idle_steps_ + 1 : 0;
    return held == 0 || idle_steps_ > kIdleSteps;
  }

  int offer_packets(Sequencer& sequencer, Nanos now) {
    const Nanos received = unix_now();
    const Nanos told = arrival_;
    bool has_offered = false;
    int work = 0;
    for (; work < 1024 && sequencer.room() > 0; ++work) {
      if (!packets_.front() && !packets_.advance()) break;
      const std::optional<VenueReader::Packet>& packet = packets_.front();
      if (!packet) continue;
      if (!is_due(*packet, now)) break;
      const PacketGate::Route route{packet->line, packet->address, packet->is_line_b_behind};
      if (gate_ && !gate_->admits(sequencer, packet->bytes, route, packet->time)) break;
      // The sequencer times silences by the clock, and stamps are dated by it, so both are told of a jump first.
      if (std::abs(packet->time - told) > kSecond) {
        if (has_offered) return work + 1;
        clock_.move_to(packet->time);
        if (has_settled(sequencer)) arrival_ = packet->time;
        return work + 1;
      }
      // The sequencer looks at the clock after every packet of an open gap, however the steps fall.
      if (has_offered && sequencer.has_open_gap()) break;
      if (gate_ && gate_->keeps(packet->bytes)) {
        note_arrival(packet->time);
      } else if (!offer(sequencer, *packet, received)) {
        break;
      }
      if (gate_) gate_->pop();
      watch_order(sequencer);
      has_offered = true;
      packets_.pop();
    }
    return work;
  }

  void note_arrival(Nanos time) {
    clock_.move_to(time);
    arrival_ = time;
    idle_steps_ = 0;
  }

  // False while the ring has no room for it. One that was held back or put together lies elsewhere, and is copied.
  bool offer(Sequencer& sequencer, const VenueReader::Packet& packet, Nanos received) {
    const std::size_t bytes = packet.bytes.size();
    u8* const in_chunk = chunks_ != nullptr ? chunks_->find(packet.bytes) : nullptr;
    u8* const place = in_chunk != nullptr ? in_chunk : sequencer.copy_in(packet.bytes);
    if (place == nullptr) return false;
    note_arrival(packet.time);
    if (keeps_receive_times_) received = arrival_time();
    packet.is_line_b_behind ? sequencer.offer_behind({place, bytes}, received, packet.address)
                            : sequencer.offer(packet.line, {place, bytes}, received, packet.address);
    if (in_chunk != nullptr) chunks_->keep_until(sequencer.ring().head().packets);
    return true;
  }

  // Captures can open with hours of heartbeats, so the pace starts with the first message.
  bool is_due(const VenueReader::Packet& packet, Nanos now) {
    has_messages_ |= packet.bytes.size() > header_bytes(network_framing(feed()));
    return !has_messages_ || pace_.is_due(packet.time, now);
  }

  std::unique_ptr<InputStream> stream_;
  PlainReader* chunks_;  // The stream's, if the engine can read them.
  VenueReader reader_;
  TimedPackets packets_{reader_, !stream_->progress()};
  ReplayPace pace_;
  std::optional<PacketGate> gate_;
  Date date_;
  bool keeps_receive_times_;
  CaptureClock clock_;
  Nanos arrival_ = 0;
  std::size_t held_ = 0;
  u32 idle_steps_ = 0;
  u64 starts_ = 0;  // Of sessions and of single channels.
  u64 sessions_ = 0;
  std::map<SessionId, Nanos> began_at_;
  std::string disorder_;
  bool has_messages_ = false;
};

}  // namespace

std::unique_ptr<PacketSource> open_pcap_source(std::unique_ptr<InputStream> stream, std::optional<Feed> feed,
                                               double speed, const CaptureChoice& choice) {
  return std::make_unique<PcapSource>(std::move(stream), feed, speed, choice);
}

}  // namespace depthwall
