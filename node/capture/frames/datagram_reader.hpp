// The UDP datagrams of a packet capture, out of whatever wraps them and put together from their fragments.
#pragma once

#include <set>

#include "node/archive/part_watch.hpp"
#include "node/capture/frames/ip_fragments.hpp"
#include "node/capture/frames/layers.hpp"
#include "node/capture/pcap_reader.hpp"

namespace depthwall {

enum class Flaw : u8 {
  kNone,
  kCutBySnapshotLength,
  kCutBeforeCapture,  // As a mirror port may.
  kLacksFragments,
};

struct CapturedDatagram {
  u64 flow = 0;    // Destination address and port; the last 32 bits of an IPv6 address.
  u32 sender = 0;  // The same of its source address.
  ByteView payload;
  u16 length = 0;  // Of the whole payload.
  Flaw flaw = Flaw::kNone;
  bool lacks_port = false;  // Its first fragment never came,
  bool may_be_any = false;  // and it was on its way to a tunnel's end.
  u32 frame_bytes = 0;      // As saved.
  u64 frame = 0;            // From 1, as Wireshark counts.
  Nanos time = 0;
};

class DatagramReader {
 public:
  explicit DatagramReader(InputStream& stream) : stream_(stream) {}

  enum class Result : u8 { kDatagram, kOtherFrame, kNothingYet };

  // Reads at most one frame. The datagram's payload is valid until the next call.
  Result next(CapturedDatagram& datagram);

  [[nodiscard]] bool finished() const { return reader_.finished() && fragments_.is_empty(); }
  [[nodiscard]] std::string damage() const;
  // As a source's: of the last datagram, or of the next if that has been used.
  [[nodiscard]] std::optional<SourcePlace> place(bool is_used) const;
  bool resume_at(const SourcePlace& place);

  [[nodiscard]] u64 frames() const { return frames_; }
  [[nodiscard]] u64 frame_bytes() const { return frame_bytes_; }

  // The size of the latest frame that was saved only in part, or zero.
  [[nodiscard]] u32 snapshot_length() const { return snapshot_length_; }

  // The innermost layer of the last frame that could not be read, or kNoLayer.
  [[nodiscard]] u32 unread_layer() const { return unread_layer_; }

 private:
  bool unwrap(Layer layer, IpFragments::Key ip, CapturedDatagram& datagram);
  void unwrap_lost(CapturedDatagram& datagram);
  Layer inside_ipv4(ByteView packet, IpFragments::Key& ip);
  Layer inside_ipv6(ByteView packet, IpFragments::Key& ip);
  Layer reassembled(const IpFragments::Key& ip, const IpFragments::Fragment& fragment);

  InputStream& stream_;
  PcapReader reader_{stream_};
  archive::PartWatch parts_;
  std::string lack_;  // The first that a recording's notes have shown.
  IpFragments fragments_;
  IpFragments::Lost lost_{};  // The last.
  std::set<IpAddress> tunnel_ends_;
  bool awaits_fragments_ = false;  // The last frame does.
  bool is_ordinary_ = false;       // It held a whole datagram, with no tunnel.
  Nanos time_ = 0;
  u64 frames_ = 0;
  u64 frame_bytes_ = 0;
  u32 snapshot_length_ = 0;
  u32 unread_layer_ = kNoLayer;
};

}  // namespace depthwall
