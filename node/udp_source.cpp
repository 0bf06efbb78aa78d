#include "node/udp_source.hpp"

namespace depthwall {
namespace {

class UdpSource final : public PacketSource {
 public:
  UdpSource(const LinesConfig& config, Metrics& metrics) : feed_(config.feed) {
    for (const Address& line : config.lines) {
      const Labels labels{{"venue", config.venue}, {"line", receivers_.empty() ? "a" : "b"}};
      overflows_.push_back(
          &metrics.counter("socket_overflows_total", "Packets dropped by a full socket buffer.", labels));
      receivers_.emplace_back(line, config.interface);
    }
    if (config.recording.path.empty()) return;
    recorder_ = std::make_unique<Recorder>(config.recording);
    unrecorded_ =
        &metrics.counter("packets_unrecorded_total", "Packets left out of the recording.", {{"venue", config.venue}});
  }

  int step(Sequencer& sequencer, Nanos now) override {
    int packets = 0;
    for (std::size_t line = 0; line < receivers_.size(); ++line) packets += receive(static_cast<Line>(line), sequencer);
    if (now < count_at_) return packets;
    count_at_ = now + 100 * kMillisecond;
    for (std::size_t line = 0; line < receivers_.size(); ++line) overflows_[line]->set(receivers_[line].overflows());
    if (recorder_) unrecorded_->set(recorder_->dropped());
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return feed_; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }

 private:
  int receive(Line line, Sequencer& sequencer) {
    constexpr std::size_t kBurst = LineReceiver::kBurst;
    u8* slots = sequencer.room() < kBurst ? nullptr : sequencer.reserve(kBurst * LineReceiver::kSlotBytes);
    if (slots == nullptr) return 0;
    const std::span<const Datagram> datagrams = receivers_[line].receive(slots);
    if (datagrams.empty()) return 0;
    sequencer.keep(datagrams.size() * LineReceiver::kSlotBytes);
    if (recorder_) recorder_->add(receivers_[line].line(), datagrams);
    for (const Datagram& datagram : datagrams) {
      if (datagram.payload.size() <= LineReceiver::kSlotBytes) {
        sequencer.offer(line, datagram.payload, datagram.received_unix);
      } else {
        sequencer.offer_copy(line, datagram.payload, datagram.received_unix);
      }
    }
    return static_cast<int>(datagrams.size());
  }

  Feed feed_;
  std::vector<LineReceiver> receivers_;
  std::vector<Meter*> overflows_;
  std::unique_ptr<Recorder> recorder_;
  Meter* unrecorded_ = nullptr;
  Nanos count_at_ = 0;
};

}  // namespace

std::unique_ptr<PacketSource> open_lines(const LinesConfig& config, Metrics& metrics) {
  return std::make_unique<UdpSource>(config, metrics);
}

}  // namespace depthwall
