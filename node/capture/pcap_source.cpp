#include "node/capture/pcap_source.hpp"

#include <algorithm>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/run_loop.hpp"
#include "kernels/decode/itch.hpp"
#include "node/capture/replay_pace.hpp"
#include "node/capture/udp_frame.hpp"

namespace depthwall {
namespace {

// MoldUDP64 has no magic number and carries other feeds too, so it takes an ITCH 5.0 message to be sure.
bool holds_itch(ByteView packet) {
  BlockWalk walk(Framing::kMoldUdp64, packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (length > 0 && itch::message_bytes(message[0]) != 0 && length >= itch::message_bytes(message[0])) return true;
  }
  return false;
}

std::optional<PacketHeader> recognise(Feed feed, ByteView packet) {
  std::optional<PacketHeader> header = read_header(feed, packet);
  if (header && !is_well_formed(feed, packet, *header)) header.reset();
  return header;
}

std::string_view unsupported_feed(ByteView packet) {
  const u64 protocol = packet.size() >= kIexHeaderBytes && packet[0] == 1 ? load_little<2>(packet.data() + 2) : 0;
  if (protocol == kIexTopsProtocol) return "IEX TOPS, which has quotes but no depth";
  return protocol == kIexDeepPlusProtocol ? "IEX DEEP+, which is not supported" : "";
}

class PcapSource final : public PacketSource {
 public:
  PcapSource(std::unique_ptr<InputStream> stream, std::optional<Feed> feed, double speed)
      : stream_(std::move(stream)), reader_(*stream_), pace_(speed) {
    find_feed(feed);
  }

  int step(Sequencer& sequencer, Nanos now) override {
    const Nanos received = unix_now();
    int frames = 0;
    for (; frames < 1024 && sequencer.room() > 0; ++frames, reader_.pop()) {
      const std::optional<CapturedFrame> frame = reader_.front();
      if (!frame) break;
      const std::optional<UdpDatagram> datagram = udp_in_frame(frame->link_type, frame->bytes);
      const std::optional<Line> line = datagram ? line_of(*datagram) : std::nullopt;
      if (!datagram || !line) continue;
      if (!is_due(datagram->payload, frame->time, now)) break;
      // The sequencer looks at the clock after every packet of an open gap, however the steps fall.
      if (frames > 0 && sequencer.has_open_gap()) break;
      const std::size_t bytes = datagram->payload.size();
      u8* room = sequencer.reserve(bytes);
      if (room == nullptr) break;
      std::ranges::copy(datagram->payload, room);
      sequencer.keep(bytes);
      clock_ = std::max(clock_, frame->time);
      if (datagram->whole) {
        sequencer.offer(*line, {room, bytes}, received);
      } else if (clipped_++ == 0) {
        first_clipped_ = stream_->where();
      }
    }
    return frames;
  }

  [[nodiscard]] Feed feed() const override { return feed_; }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return reader_.finished(); }
  [[nodiscard]] Nanos gap_clock(Nanos /*now*/) const override { return clock_; }
  [[nodiscard]] std::optional<double> progress() const override { return stream_->progress(); }

  [[nodiscard]] std::string damage() const override {
    if (clipped_ == 0 || !reader_.damage().empty()) return reader_.damage();
    return fmt::format("{} packets were saved only in part, the first at {}", clipped_, first_clipped_);
  }

  [[nodiscard]] std::string notice() const override {
    if (foreign_ == 0) return {};
    return fmt::format("packets of another session on other addresses, skipped: {}", foreign_);
  }

 private:
  // Settles on the datagram's feed and session if it can; otherwise it may say what the datagram looks like.
  bool adopt(const UdpDatagram& datagram, std::optional<Feed> wanted, std::string_view& looks_like) {
    for (const Feed feed : {Feed::kIexDeep, Feed::kItch}) {
      const std::optional<PacketHeader> header = recognise(feed, datagram.payload);
      if (!header || (feed == Feed::kItch && !holds_itch(datagram.payload))) continue;
      looks_like = name_of(feed);
      if (wanted && wanted != feed) continue;
      feed_ = feed;
      session_ = header->session;
      flows_.push_back(datagram.flow);
      return true;
    }
    if (looks_like.empty()) looks_like = unsupported_feed(datagram.payload);
    if (looks_like.empty() && !datagram.whole) looks_like = "packets cut by a short snapshot length";
    return false;
  }

  void find_feed(std::optional<Feed> wanted) {
    std::string_view looks_like;
    u64 frames = 0;
    while (!reader_.finished()) {
      if (stop_requested()) throw Stopped();
      const std::optional<CapturedFrame> frame = reader_.front();
      if (!frame) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        continue;
      }
      const std::optional<UdpDatagram> datagram = udp_in_frame(frame->link_type, frame->bytes);
      if (datagram && adopt(*datagram, wanted, looks_like)) return;
      ++frames;
      reader_.pop();
    }
    std::string detail = looks_like.empty() ? "" : fmt::format(": it looks like {}", looks_like);
    if (!reader_.damage().empty()) detail += "; " + reader_.damage();
    throw Failure("{} holds no {} packets among its {} frames{}", stream_->name(),
                  wanted ? name_of(*wanted) : "ITCH 5.0 or IEX DEEP", frames, detail);
  }

  // A further address is line B if it carries the same session.
  std::optional<Line> line_of(const UdpDatagram& datagram) {
    if (datagram.flow == flows_[0]) return kLineA;
    if (std::ranges::find(flows_, datagram.flow) != flows_.end()) return kLineB;
    const std::optional<PacketHeader> header = recognise(feed_, datagram.payload);
    if (!header) return {};
    if (header->session != session_) {
      ++foreign_;
      return {};
    }
    if (flows_.size() < 16) flows_.push_back(datagram.flow);
    return kLineB;
  }

  // Captures can open with hours of heartbeats, so the clock starts with the first message.
  bool is_due(ByteView packet, Nanos time, Nanos now) {
    has_messages_ |= packet.size() > header_bytes(network_framing(feed_));
    return !has_messages_ || pace_.is_due(time, now);
  }

  std::unique_ptr<InputStream> stream_;
  PcapReader reader_;
  ReplayPace pace_;
  Feed feed_ = Feed::kItch;
  SessionId session_{};
  std::vector<u64> flows_;
  Nanos clock_ = 0;
  bool has_messages_ = false;
  u64 foreign_ = 0;
  u64 clipped_ = 0;
  std::string first_clipped_;
};

}  // namespace

std::unique_ptr<PacketSource> open_pcap_source(std::unique_ptr<InputStream> stream, std::optional<Feed> feed,
                                               double speed) {
  return std::make_unique<PcapSource>(std::move(stream), feed, speed);
}

}  // namespace depthwall
