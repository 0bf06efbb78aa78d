// Receives a feed's lines from DPDK ports. The engine reads each packet in the buffer that the NIC filled.
#pragma once

#include "node/receive/lines_config.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {

struct DpdkConfig {
  std::vector<std::string> ports;  // One for both lines, or one for each: a name, or a device's arguments.
  u16 vlan = 0;                    // Zero takes any, and sends untagged.
  bool gpu_memory = false;         // Messages land in the GPU's memory, and only headers in the host's.
  std::optional<u16> vlan_b;       // For the second port.
};

// Why this build cannot use DPDK, or nothing.
std::string why_no_dpdk();

// The first call starts DPDK's environment with these arguments; the thread that makes it should step the sources.
void start_dpdk(const std::string& eal_arguments);

// Releases its hugepages and devices, once every source has gone. It cannot be started again.
void stop_dpdk();

// Once DPDK has started.
std::unique_ptr<PacketSource> open_dpdk_lines(const LinesConfig& lines, const DpdkConfig& config,
                                              const Backend& backend, Metrics& metrics);

}  // namespace depthwall
