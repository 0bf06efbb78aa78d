// One DPDK port: its queues, multicast filter, group membership, clock and drop counters.
#pragma once

#include <optional>

#include "node/receive/dpdk/dpdk_source.hpp"
#include "node/receive/dpdk/igmp.hpp"
#include "node/receive/dpdk/mbuf_pool.hpp"
#include "node/receive/dpdk/nic_clock.hpp"

namespace depthwall::dpdk {

class Port {
 public:
  static constexpr u16 kReceiveDescriptors = 4096;

  // `lines` holds those that come by this port.
  Port(const std::string& device, const LinesConfig& lines, const DpdkConfig& config, const Backend& backend,
       Metrics& metrics);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  [[nodiscard]] std::span<rte_mbuf*> receive(std::span<rte_mbuf*> room) const {
    return room.first(rte_eth_rx_burst(id_, 0, room.data(), room.size()));
  }

  // By the NIC's stamp, if it gave one.
  [[nodiscard]] Nanos received_unix(const rte_mbuf& frame, Nanos seen_unix) const {
    if ((frame.ol_flags & stamp_flag_) == 0) return seen_unix;
    return clock_.unix_time_of(*RTE_MBUF_DYNFIELD(&frame, stamp_offset_, const rte_mbuf_timestamp_t*), seen_unix);
  }

  // A frame that is not of a line.
  void pass_over(ByteView frame);
  void count_damaged() { damaged_.add(); }

  // IGMP, counters and the clock. It reads registers, so it is called some ten times a second.
  void keep_house(Nanos now);

  [[nodiscard]] rte_mempool* host_pool() const { return host_pool_.get(); }
  [[nodiscard]] rte_mempool* gpu_pool() const { return gpu_pool_ ? gpu_pool_->get() : nullptr; }

 private:
  void require(int result, std::string_view doing) const;
  void configure(u16 header_bytes);
  void admit_groups(const std::vector<u32>& groups) const;
  void send(ByteView frame);

  std::string name_;
  u16 id_;
  rte_eth_dev_info device_;
  MbufPool host_pool_;
  std::optional<MbufPool> gpu_pool_;
  OwnedPool sending_pool_{nullptr, rte_mempool_free};
  std::shared_ptr<void> closer_;  // After the pools, so that the device lets go of them first.
  std::optional<IgmpMember> igmp_;
  int stamp_offset_ = 0;
  u64 stamp_flag_ = 0;
  NicClock clock_;
  Nanos sample_at_ = 0;
  bool is_up_ = true;
  Meter& missed_;
  Meter& errors_;
  Meter& unallocated_;
  Meter& damaged_;
  Meter& foreign_;
};

}  // namespace depthwall::dpdk
