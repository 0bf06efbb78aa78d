// DPDK packet buffers whose bytes lie in memory that the engine can read.
#pragma once

#include <rte_ethdev.h>

#include <memory>
#include <string>

#include "common/base/portable.hpp"
#include "common/gpu/buffer.hpp"

namespace depthwall::dpdk {

using OwnedPool = std::unique_ptr<rte_mempool, decltype(&rte_mempool_free)>;

// So that whatever stands in for a NIC can find a port's pools.
inline std::string pool_name(u16 port, Placement placement) {
  return (placement == Placement::kPinned ? "depthwall_host_" : "depthwall_gpu_") + std::to_string(port);
}

class MbufPool {
 public:
  static constexpr u32 kBuffers = 32767;

  // The device must be stopped before this goes.
  MbufPool(const Backend& backend, Placement placement, u16 port, const rte_eth_dev_info& device);

  [[nodiscard]] rte_mempool* get() const { return pool_.get(); }

 private:
  std::shared_ptr<void> memory_;
  std::shared_ptr<void> registration_;
  std::shared_ptr<void> mapping_;
  OwnedPool pool_{nullptr, rte_mempool_free};
};

// Such a device hands on mbufs that software in this process has filled, so it needs no DMA.
bool is_ring_device(const rte_eth_dev_info& device);

}  // namespace depthwall::dpdk
