// The headers of a nanosecond pcap file of UDP datagrams.
#pragma once

#include <array>

#include "common/base/clock.hpp"
#include "node/capture/udp_frame.hpp"

namespace depthwall {

inline constexpr u32 kRecordHeaderBytes = 16 + kUdpFrameHeaderBytes;

std::array<u8, 24> pcap_file_header(u32 frame_bytes_max);

void write_record_header(u8* out, u32 payload, Nanos unix_time, const Address& from, const Address& to);

}  // namespace depthwall
