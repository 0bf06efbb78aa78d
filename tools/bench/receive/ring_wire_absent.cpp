// Stands in for ring_wire.cpp in a build without DPDK.
#include "common/base/error.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"
#include "tools/bench/receive/ring_wire.hpp"

namespace depthwall::bench {

std::unique_ptr<RingWire> attach_wire(const std::string& /*device*/, const Backend& /*backend*/, u32 /*header_bytes*/) {
  throw Failure("{}", why_no_dpdk());
}

}  // namespace depthwall::bench
