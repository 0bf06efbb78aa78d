#include "tools/sim/output.hpp"

#include <algorithm>

#include "common/market/market_text.hpp"
#include "common/service/output_file.hpp"
#include "node/capture/pcap_writer.hpp"

namespace depthwall::sim {
namespace {

// 192.0.2.1 and the group 233.252.0.1, both of which are set aside for documentation.
constexpr Address kSender{0xC0000201, 26477};
constexpr Address kGroup{0xE9FC0001, 26477};

class SimSource final : public PacketSource {
 public:
  SimSource(SimFeed feed, const MarketClock& clock) : feed_(std::move(feed)), clock_(clock) {}

  int step(Sequencer& sequencer, Nanos now) override {
    const Nanos until = clock_.time + (clock_.started_at ? now - *clock_.started_at : 0);
    int packets = 0;
    for (; packets < 256 && !feed_.finished() && feed_.next_time() <= until && sequencer.room() > 0; ++packets) {
      u8* room = sequencer.reserve(SimFeed::kPacketBytesMax);
      if (room == nullptr) break;
      const Packet packet = feed_.write_packet(network_framing(feed_.feed()), room, {.until = until});
      sequencer.keep(packet.bytes);
      sequencer.offer(kLineA, {room, packet.bytes}, unix_now(), packet.channel);
    }
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return feed_.feed(); }
  [[nodiscard]] Origin origin() const override { return Origin::kSimulated; }
  [[nodiscard]] Date given_date() const override { return feed_.day().date(); }
  [[nodiscard]] bool finished() const override { return feed_.finished(); }

 private:
  SimFeed feed_;
  const MarketClock& clock_;
};

}  // namespace

void write_file(SimFeed& feed, const std::string& path) {
  OutputFile file(path);
  const bool as_pcap = feed.feed() != Feed::kItch || in_capitals(path).ends_with(".PCAP");
  if (const auto header = pcap_file_header(65535); as_pcap) file.write(header.data(), header.size());
  const u32 lead = as_pcap ? kRecordHeaderBytes : 0;
  std::array<u8, kRecordHeaderBytes + SimFeed::kPacketBytesMax> record{};
  const auto write = [&](u32 bytes, u32 channel, Nanos time) {
    const Address group{kGroup.ip, static_cast<u16>(kGroup.port + channel)};
    if (as_pcap) write_record_header(record.data(), bytes, feed.day().unix_time(time), kSender, group);
    file.write(record.data(), lead + bytes);
  };
  for (Nanos beat_at = feed.day().start() + kSecond; !feed.finished();) {
    const Nanos time = feed.next_time();
    // A quiet channel must not look as if the capture had lost it.
    for (u32 channel = 0; !names_sessions(feed.feed()) && time >= beat_at && channel < feed.channels(); ++channel) {
      const Bytes heartbeat = feed.heartbeat(channel);
      std::ranges::copy(heartbeat, &record[lead]);
      write(heartbeat.size(), channel, time);
    }
    if (time >= beat_at) beat_at = time + kSecond;
    const Packet packet = feed.write_packet(as_pcap ? network_framing(feed.feed()) : Framing::kBare, &record[lead]);
    write(packet.bytes, packet.channel, time);
  }
  file.close();
}

std::unique_ptr<PacketSource> open_source(SimFeed feed, const MarketClock& clock) {
  return std::make_unique<SimSource>(std::move(feed), clock);
}

}  // namespace depthwall::sim
