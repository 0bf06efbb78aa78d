#include "tools/bench/receive/ring_wire.hpp"

#include "common/base/error.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "node/capture/udp_frame.hpp"
#include "node/receive/dpdk/mbuf_pool.hpp"

namespace depthwall::bench {
namespace {

constexpr Address kSender{0xC0000201, 26477};  // Set aside for documentation.

class DpdkRingWire final : public RingWire {
 public:
  DpdkRingWire(u16 port, int gpu, u32 header_bytes)
      : port_(port),
        gpu_(gpu),
        header_bytes_(header_bytes),
        host_pool_(rte_mempool_lookup(dpdk::pool_name(port, Placement::kPinned).c_str())),
        gpu_pool_(rte_mempool_lookup(dpdk::pool_name(port, Placement::kDevice).c_str())) {}

  bool fill(std::span<const ByteView> payloads, const Address& to, u16 vlan) override {
    if (rte_mempool_generic_get(host_pool_, reinterpret_cast<void**>(frames_.data()), payloads.size(), nullptr) != 0) {
      return false;
    }
    sent_ = 0;
    filled_ = payloads.size();
    for (std::size_t i = 0; i < filled_; ++i) __builtin_prefetch(frames_[i], 1);
    for (std::size_t i = 0; i < filled_; ++i) {
      rte_pktmbuf_reset(frames_[i]);
      __builtin_prefetch(rte_pktmbuf_mtod(frames_[i], u8*), 1);
      __builtin_prefetch(rte_pktmbuf_mtod(frames_[i], u8*) + 64, 1);
    }
    for (std::size_t i = 0; i < filled_; ++i) write(*frames_[i], payloads[i], to, vlan);
    return true;
  }

  bool flush() override {
    if (sent_ != filled_) sent_ += rte_eth_tx_burst(port_, 0, &frames_[sent_], filled_ - sent_);
    return sent_ == filled_;
  }

  void pause() const override { rte_pause(); }
  [[nodiscard]] u32 buffers_in_use() const override { return rte_mempool_in_use_count(host_pool_); }

 private:
  void write(rte_mbuf& frame, ByteView payload, const Address& to, u16 vlan) {
    const ByteView on_host = gpu_pool_ == nullptr ? payload : payload.first(lesser<u64>(header_bytes_, payload.size()));
    const u32 tag = vlan == 0 ? 0 : 4;
    u8* out = rte_pktmbuf_mtod(&frame, u8*);
    frame.pkt_len = frame.data_len = tag + kUdpFrameHeaderBytes + on_host.size();
    write_udp_frame_header(out + tag, payload.size(), kSender, to);
    if (vlan != 0) {
      std::memmove(out, out + tag, 12);
      store_big<4>(out + 12, 0x81000000 | vlan);
    }
    std::ranges::copy(on_host, out + tag + kUdpFrameHeaderBytes);
    if (on_host.size() < payload.size()) chain_on_gpu(frame, payload.subspan(on_host.size()));
  }

  void chain_on_gpu(rte_mbuf& frame, ByteView rest) {
    rte_mbuf* segment = rte_pktmbuf_alloc(gpu_pool_);
    if (segment == nullptr) throw Failure("the port has no GPU buffer left");
    char* into = rte_pktmbuf_append(segment, rest.size());
    if (gpu_ >= 0) {
      copy_beside_kernels(gpu_, into, rest.data(), rest.size());
    } else {
      std::ranges::copy(rest, into);
    }
    rte_pktmbuf_chain(&frame, segment);
  }

  u16 port_;
  int gpu_;
  u32 header_bytes_;
  rte_mempool* host_pool_;
  rte_mempool* gpu_pool_;
  std::array<rte_mbuf*, kBurst> frames_{};
  std::size_t sent_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace

std::unique_ptr<RingWire> attach_wire(const std::string& device, const Backend& backend, u32 header_bytes) {
  u16 port = 0;
  if (rte_eth_dev_get_port_by_name(device.c_str(), &port) != 0) throw Failure("DPDK has no port {}", device);
  return std::make_unique<DpdkRingWire>(port, backend.gpu, header_bytes);
}

}  // namespace depthwall::bench
