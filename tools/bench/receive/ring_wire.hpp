// Stands in for a NIC: fills a port's mbufs with frames, and puts them on DPDK's ring device.
#pragma once

#include <memory>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/gpu/backend.hpp"

namespace depthwall::bench {

inline constexpr const char* kEalWithoutNic = "--no-huge --no-pci -m 512 --log-level=warning";

// One thread uses it, which need not be the receiver's. A port may have several.
class RingWire {
 public:
  static constexpr std::size_t kBurst = 64;

  // A name for a port that this process has not used.
  static std::string new_device() {
    static int devices = 0;
    return "net_ring" + std::to_string(devices++);
  }

  virtual ~RingWire() = default;

  // Up to kBurst UDP payloads, once the last are on the ring. False, having taken none, while the pool is empty.
  virtual bool fill(std::span<const ByteView> payloads, const Address& to, u16 vlan) = 0;

  // Puts what was filled on the ring, and says whether all of it is there. A port's wires must take turns at this.
  virtual bool flush() = 0;

  // For a spinning thread, which may share a core with the receiver.
  virtual void pause() const = 0;

  [[nodiscard]] virtual u32 buffers_in_use() const = 0;
};

// The port must be open. If it receives into GPU memory, all but `header_bytes` of each payload go there.
std::unique_ptr<RingWire> attach_wire(const std::string& device, const Backend& backend, u32 header_bytes);

}  // namespace depthwall::bench
