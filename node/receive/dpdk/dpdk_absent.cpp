// Stands in for the DPDK files in a build without it.
#include "common/base/error.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"

namespace depthwall {

std::string why_no_dpdk() { return "this build has no DPDK support; install libdpdk-dev and build again"; }

void start_dpdk(const std::string& /*eal_arguments*/) { throw Failure("{}", why_no_dpdk()); }

void stop_dpdk() {}

std::unique_ptr<PacketSource> open_dpdk_lines(const LinesConfig& /*lines*/, const DpdkConfig& /*config*/,
                                              const Backend& /*backend*/, Metrics& /*metrics*/) {
  throw Failure("{}", why_no_dpdk());
}

}  // namespace depthwall
