#include "node/capture/frames/datagram_reader.hpp"

#include <netinet/in.h>

#include <algorithm>

#include "node/archive/frames.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {
namespace {

constexpr u32 kUdp = kIpProtocol + IPPROTO_UDP;
constexpr int kLayersMax = 32;
constexpr std::size_t kTunnelEndsMax = 1024;

u32 last_word(const IpAddress& address) { return static_cast<u32>(load_big<4>(&address[12])); }

ByteView at_most(ByteView bytes, std::size_t size) { return bytes.first(std::min(size, bytes.size())); }

// Taps and capture cards append trailers, so only the UDP length says where the payload ends.
bool read_udp_header(ByteView udp, const IpFragments::Key& ip, CapturedDatagram& datagram) {
  const std::size_t length = udp.size() < 8 ? 0 : load_big<2>(&udp[4]);
  if (length < 8) return false;
  datagram.flow = u64{last_word(ip.to)} << 16 | load_big<2>(&udp[2]);
  datagram.sender = last_word(ip.from);
  datagram.payload = at_most(udp, length).subspan(8);
  datagram.length = static_cast<u16>(length - 8);
  return true;
}

// Most frames are Ethernet with up to two tags, unfragmented IPv4 and UDP. It gives what unwrap() would, in less time.
bool read_ordinary(const CapturedFrame& frame, CapturedDatagram& datagram) {
  constexpr std::size_t kLinkBytesMax = 14 + 2 * 4;
  constexpr u8 kMoreFragments = 0x20;
  if (frame.link_type != kEthernet) return false;
  const ByteView ip = ip_in_frame(frame.bytes);
  UdpDatagram udp;
  if (frame.bytes.size() - ip.size() > kLinkBytesMax || !read_udp(ip, udp) || (ip[6] & kMoreFragments) != 0)
    return false;
  if (inside_udp(static_cast<u16>(udp.flow), udp.payload).kind != kNoLayer) return false;
  datagram.flow = udp.flow;
  datagram.sender = udp.from.ip;
  datagram.payload = udp.payload;
  datagram.length = udp.length;
  return true;
}

}  // namespace

Layer DatagramReader::reassembled(const IpFragments::Key& ip, const IpFragments::Fragment& fragment) {
  const std::optional<ByteView> whole = fragments_.add(ip, fragment, time_, frames_);
  awaits_fragments_ = !whole;
  return whole ? Layer{kIpProtocol + ip.protocol, *whole} : Layer{};
}

Layer DatagramReader::inside_ipv4(ByteView packet, IpFragments::Key& ip) {
  if (packet.size() < 20 || packet[0] >> 4 != 4) return {};
  const u32 header_bytes = (packet[0] & 15U) * 4;
  if (header_bytes < 20 || packet.size() < header_bytes) return {};
  ip = {.id = static_cast<u32>(load_big<2>(&packet[4])), .protocol = packet[9], .depth = static_cast<u8>(ip.depth + 1)};
  std::copy_n(&packet[12], 4, &ip.from[12]);
  std::copy_n(&packet[16], 4, &ip.to[12]);
  const ByteView payload = packet.subspan(header_bytes);
  const auto place = static_cast<u32>(load_big<2>(&packet[6]) & 0x3FFF);
  if (place == 0) return {kIpProtocol + ip.protocol, payload};
  const u32 length = std::max(static_cast<u32>(load_big<2>(&packet[2])), header_bytes) - header_bytes;
  return reassembled(ip, {(place & 0x1FFF) * 8, length, (place & 0x2000) == 0, at_most(payload, length)});
}

Layer DatagramReader::inside_ipv6(ByteView packet, IpFragments::Key& ip) {
  if (packet.size() < 40 || packet[0] >> 4 != 6) return {};
  ip = {.protocol = packet[6], .depth = static_cast<u8>(ip.depth + 1)};
  std::copy_n(&packet[8], 16, ip.from.begin());
  std::copy_n(&packet[24], 16, ip.to.begin());
  std::size_t at = 40;
  const auto is_extension = [](u8 next) {
    return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS;
  };
  for (; is_extension(ip.protocol) && at + 8 <= packet.size(); at += std::size_t{8} * (1 + packet[at + 1]))
    ip.protocol = packet[at];
  if (at + 8 > packet.size()) return {};
  if (ip.protocol != IPPROTO_FRAGMENT) return {kIpProtocol + ip.protocol, packet.subspan(at)};
  ip.protocol = packet[at];
  ip.id = static_cast<u32>(load_big<4>(&packet[at + 4]));
  const auto place = static_cast<u32>(load_big<2>(&packet[at + 2]));
  const auto length = static_cast<u32>(std::max<std::size_t>(40 + load_big<2>(&packet[4]), at + 8) - (at + 8));
  return reassembled(ip, {place & 0xFFF8, length, (place & 1) == 0, at_most(packet.subspan(at + 8), length)});
}

// A feed may use a tunnel's port, so a datagram stands unless another is found inside it.
bool DatagramReader::unwrap(Layer layer, IpFragments::Key ip, CapturedDatagram& datagram) {
  bool is_found = false;
  awaits_fragments_ = false;
  unread_layer_ = kNoLayer;
  for (int layers = 0; layer.kind != kNoLayer && layers < kLayersMax; ++layers) {
    if (layer.kind == kIpv4 || layer.kind == kIpv6) {
      if (ip.depth != 0 && tunnel_ends_.size() < kTunnelEndsMax) tunnel_ends_.insert(ip.to);
      layer = layer.kind == kIpv4 ? inside_ipv4(layer.bytes, ip) : inside_ipv6(layer.bytes, ip);
    } else if (layer.kind == kUdp) {
      if (!read_udp_header(layer.bytes, ip, datagram)) break;
      is_found = true;
      layer = inside_udp(static_cast<u16>(datagram.flow), datagram.payload);
    } else {
      const u32 kind = layer.kind;
      layer = inside(layer);
      if (layer.kind == kNoLayer) unread_layer_ = kind;
    }
  }
  return is_found && !awaits_fragments_;
}

void DatagramReader::unwrap_lost(CapturedDatagram& datagram) {
  const IpFragments::Key& ip = lost_.key;
  if (!unwrap({kIpProtocol + ip.protocol, lost_.start}, ip, datagram)) {
    datagram = {.flow = u64{last_word(ip.to)} << 16, .lacks_port = true, .may_be_any = tunnel_ends_.contains(ip.to)};
  }
  datagram.flaw = Flaw::kLacksFragments;
  datagram.frame = lost_.frame;
  datagram.time = time_;
}

std::optional<SourcePlace> DatagramReader::place(bool is_used) const {
  return fragments_.is_empty() && (is_used || is_ordinary_) ? reader_.place(is_used) : std::nullopt;
}

bool DatagramReader::resume_at(const SourcePlace& place) {
  fragments_ = {};
  parts_.skip();
  return reader_.resume_at(place);
}

std::string DatagramReader::damage() const {
  if (!lack_.empty() || !reader_.damage().empty()) return lack_.empty() ? reader_.damage() : lack_;
  return reader_.finished() && !stream_.is_being_written() ? parts_.at_end(time_) : "";
}

DatagramReader::Result DatagramReader::next(CapturedDatagram& datagram) {
  datagram = {};
  if (std::optional<IpFragments::Lost> lost = fragments_.take_lost(reader_.finished() ? kNever : time_)) {
    lost_ = std::move(*lost);
    unwrap_lost(datagram);
    return Result::kDatagram;
  }
  reader_.pop();
  const std::optional<CapturedFrame> frame = reader_.front();
  if (!frame) return Result::kNothingYet;
  const Nanos before = std::exchange(time_, datagram.time = frame->time);
  datagram.frame = ++frames_;
  datagram.frame_bytes = static_cast<u32>(frame->bytes.size());
  frame_bytes_ += frame->bytes.size();
  if (frame->is_cut) snapshot_length_ = datagram.frame_bytes;
  unread_layer_ = kNoLayer;
  is_ordinary_ = read_ordinary(*frame, datagram);
  if (!is_ordinary_ && !unwrap({kLinkType + frame->link_type, frame->bytes}, {}, datagram)) return Result::kOtherFrame;
  if (datagram.flow == flow_to(archive::kNotes)) [[unlikely]] {
    const std::optional<archive::Note> note = archive::read_note(datagram.payload);
    if (note && lack_.empty()) lack_ = parts_.take(*note, before);
    if (note) return Result::kOtherFrame;
  }
  if (datagram.payload.size() < datagram.length)
    datagram.flaw = frame->is_cut ? Flaw::kCutBySnapshotLength : Flaw::kCutBeforeCapture;
  return Result::kDatagram;
}

}  // namespace depthwall
