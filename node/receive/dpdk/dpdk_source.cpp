#include "node/receive/dpdk/dpdk_source.hpp"

#include <ranges>

#include "common/gpu/gpu_memory.hpp"
#include "node/capture/udp_frame.hpp"
#include "node/receive/dpdk/lent_mbufs.hpp"
#include "node/receive/dpdk/port.hpp"
#include "node/sequence/fast_path.hpp"
#include "node/sequence/lines/listening_clock.hpp"

namespace depthwall {
namespace {

using dpdk::MbufPool;
using dpdk::Port;

constexpr u32 kBurst = 256;
constexpr u32 kBurstOfAnyDriver = 32;  // Some return no more at once, however many wait.
constexpr u32 kFetchAhead = 16;        // Frames. Their bytes are in another cache, and an mbuf must come before them.

// Past this, packets are copied into the ring. When that is full too, or they lie in GPU memory, frames wait in the
// NIC's queue, which counts those that it has to drop.
constexpr u32 kLentMax = MbufPool::kBuffers - Port::kReceiveDescriptors - 4 * RTE_MEMPOOL_CACHE_MAX_SIZE;

std::span<u8> bytes_of(const rte_mbuf& segment) { return {rte_pktmbuf_mtod(&segment, u8*), segment.data_len}; }

bool failed_checksum(const rte_mbuf& frame) {
  return (frame.ol_flags & RTE_MBUF_F_RX_IP_CKSUM_MASK) == RTE_MBUF_F_RX_IP_CKSUM_BAD ||
         (frame.ol_flags & RTE_MBUF_F_RX_L4_CKSUM_MASK) == RTE_MBUF_F_RX_L4_CKSUM_BAD;
}

// Hands one port's frames to the sequencer.
class PortReader {
 public:
  PortReader(const std::string& device, const LinesConfig& lines, Line first_line, const DpdkConfig& config,
             const Backend& backend, Metrics& metrics)
      : port_(device, lines, config, backend, metrics),
        lent_(port_.host_pool(), config.gpu_memory),
        lines_(lines.lines),
        addresses_(lines.addresses),
        first_flow_(flow_to(lines_.front())),
        last_flow_(flow_to(lines_.back())),
        last_index_(lines_.size() - 1),
        first_line_(first_line),
        header_bytes_(header_bytes(network_framing(lines.feed))),
        vlan_(config.vlan),
        gpu_(backend.gpu),
        tap_(lines.tap) {}

  // Negative when there is no room to read into.
  [[gnu::flatten]] int read_burst(Sequencer& sequencer) {
    lent_.give_back_before(sequencer.ring().tail());
    const bool copies = lent_.size() > kLentMax;
    if (sequencer.room() < kBurst || (copies && !has_room_for_copies(sequencer))) return -1;
    std::array<rte_mbuf*, kBurst> room;
    const std::span<rte_mbuf*> frames = port_.receive(room);
    if (frames.empty()) return 0;
    for (const rte_mbuf* frame : frames | std::views::take(2 * kFetchAhead)) rte_prefetch0(frame);
    const Nanos seen = unix_now();
    for (const rte_mbuf* frame : frames | std::views::take(kFetchAhead)) prefetch_start(*frame);
    u32 spare = 0;
    FastPath packets(sequencer);
    for (u32 i = 0; i < frames.size(); ++i) {
      if (i + 2 * kFetchAhead < frames.size()) rte_prefetch0(frames[i + 2 * kFetchAhead]);
      if (i + kFetchAhead < frames.size()) prefetch_start(*frames[i + kFetchAhead]);
      rte_mbuf* frame = frames[i];
      if (offer(packets, *frame, port_.received_unix(*frame, seen), copies ? &sequencer : nullptr)) {
        lent_.add(frame, sequencer.ring().head().packets);
      } else if (is_ours(*frame) && frame->nb_segs == 1) {
        room[spare++] = frame;
      } else {
        rte_pktmbuf_free(frame);
      }
    }
    dpdk::give_back_lone(port_.host_pool(), {room.data(), spare});
    return static_cast<int>(frames.size());
  }

  Port& port() { return port_; }

 private:
  // The headers fill one cache line. The next has the first message, whose checksum and stamp are read.
  static void prefetch_start(const rte_mbuf& frame) {
    rte_prefetch0(bytes_of(frame).data());
    rte_prefetch0(bytes_of(frame).data() + RTE_CACHE_LINE_SIZE);
  }

  [[nodiscard]] bool has_room_for_copies(Sequencer& sequencer) const {
    return port_.gpu_pool() == nullptr && sequencer.reserve(std::size_t{kBurst} * RTE_MBUF_DEFAULT_DATAROOM) != nullptr;
  }

  [[nodiscard]] bool is_ours(const rte_mbuf& frame) const {
    return frame.pool == port_.host_pool() && rte_mbuf_refcnt_read(&frame) == 1;
  }

  // Past the last index when it is no line's. One address on each line takes no search.
  [[nodiscard]] u32 index_of(u64 flow) const {
    const bool is_first = flow == first_flow_;
    if ((is_first ? first_flow_ : last_flow_) == flow) [[likely]] {
      return is_first ? 0 : last_index_;
    }
    return std::ranges::find(lines_, flow, flow_to) - lines_.begin();
  }

  // True when the ring points into the frame, which it never does if there is one to copy to.
  bool offer(FastPath& packets, const rte_mbuf& frame, Nanos received, Sequencer* copy_to) {
    const std::span<u8> bytes = bytes_of(frame);
    UdpDatagram datagram;
    const bool is_udp = read_udp(ip_in_frame(bytes), datagram);
    const u32 index = index_of(datagram.flow);
    if (!is_udp || index > last_index_ || (vlan_ != 0 && outer_vlan(bytes) != vlan_)) {
      port_.pass_over(bytes);
      return false;
    }
    const bool is_second = index >= addresses_;
    const Line line = is_second ? kLineB : first_line_;
    const auto address = static_cast<u8>(is_second ? index - addresses_ : index);
    const std::size_t start = datagram.payload.data() - bytes.data();
    if (failed_checksum(frame) || start + datagram.length > frame.pkt_len) {
      port_.count_damaged();
      return false;
    }
    const auto passes_tap = [&](std::span<u8> packet) {
      const Datagram whole{packet, received, datagram.from};
      return tap_ == nullptr || tap_->take(lines_[index], {&whole, 1});
    };
    if (is_ours(frame) && frame.nb_segs == 1) {
      const std::span<u8> packet = bytes.subspan(start, datagram.length);
      if (!passes_tap(packet)) return false;
      if (copy_to == nullptr) return packets.offer(line, packet, received, address);
      if (u8* const copy = copy_to->copy_in(packet)) packets.offer(line, {copy, packet.size()}, received, address);
      return false;
    }
    if (is_ours(frame) && frame.nb_segs == 2 && frame.next->pool == port_.gpu_pool() &&
        start + header_bytes_ == bytes.size() && datagram.length > header_bytes_) {
      const ByteView blocks = bytes_of(*frame.next).first(datagram.length - header_bytes_);
      const FastPath::Fate fate = packets.offer_split(line, datagram.payload, blocks, received);
      if (fate != FastPath::Fate::kNeedsWhole) return fate == FastPath::Fate::kQueued;
    }
    const std::span<u8> packet = gather(frame).subspan(start, datagram.length);
    if (passes_tap(packet)) packets.offer_copy(line, packet, received, address);
    return false;
  }

  [[gnu::noinline]] std::span<u8> gather(const rte_mbuf& frame) {
    gathered_.resize(frame.pkt_len);
    u8* into = gathered_.data();
    for (const rte_mbuf* segment = &frame; segment != nullptr; segment = segment->next) {
      const ByteView part = bytes_of(*segment);
      if (segment->pool == port_.gpu_pool() && gpu_ >= 0) {
        copy_beside_kernels(gpu_, into, part.data(), part.size());
      } else {
        std::ranges::copy(part, into);
      }
      into += part.size();
    }
    return gathered_;
  }

  Port port_;
  dpdk::LentMbufs lent_;
  std::vector<Address> lines_;
  u32 addresses_;
  u64 first_flow_;
  u64 last_flow_;
  u32 last_index_;
  Line first_line_;
  u32 header_bytes_;
  u16 vlan_;
  int gpu_;
  LineTap* tap_;
  Bytes gathered_;
};

class DpdkSource final : public PacketSource {
 public:
  DpdkSource(const LinesConfig& lines, const DpdkConfig& config, const Backend& backend, Metrics& metrics)
      : feed_(lines.feed), lines_(lines.line_count()), addresses_(lines.addresses), splits_packets_(config.gpu_memory) {
    for (u32 port = 0; port < config.ports.size(); ++port) {
      LinesConfig own = lines;
      if (config.ports.size() > 1) {
        const auto of_line = std::span(lines.lines).subspan(std::size_t{port} * addresses_, addresses_);
        own.lines.assign(of_line.begin(), of_line.end());
      }
      own.interface = lines.interface_of(port);
      DpdkConfig settings = config;
      if (port == kLineB) settings.vlan = config.vlan_b.value_or(config.vlan);
      readers_.push_back(
          std::make_unique<PortReader>(config.ports[port], own, static_cast<Line>(port), settings, backend, metrics));
    }
  }

  int step(Sequencer& sequencer, Nanos now) override {
    const int frames = clock_.read_in_turns(now, readers_.size(), kBurstOfAnyDriver,
                                            [&](u32 port) { return readers_[port]->read_burst(sequencer); });
    if (now < keep_house_at_) return frames;
    keep_house_at_ = now + 100 * kMillisecond;
    for (const auto& reader : readers_) reader->port().keep_house(now);
    return frames;
  }

  [[nodiscard]] Feed feed() const override { return feed_; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] u32 lines() const override { return lines_; }
  [[nodiscard]] u32 addresses() const override { return addresses_; }
  [[nodiscard]] Nanos gap_clock(Nanos /*now*/) const override { return clock_.time(); }
  [[nodiscard]] bool splits_packets() const override { return splits_packets_; }

 private:
  Feed feed_;
  u32 lines_;
  u32 addresses_;
  bool splits_packets_;
  std::vector<std::unique_ptr<PortReader>> readers_;
  ListeningClock clock_;
  Nanos keep_house_at_ = 0;
};

}  // namespace

std::unique_ptr<PacketSource> open_dpdk_lines(const LinesConfig& lines, const DpdkConfig& config,
                                              const Backend& backend, Metrics& metrics) {
  return std::make_unique<DpdkSource>(lines, config, backend, metrics);
}

}  // namespace depthwall
