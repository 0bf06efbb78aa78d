// The headers of a nanosecond pcap file of UDP datagrams.
#pragma once

#include <array>

#include "common/core/address.hpp"
#include "common/core/bytes.hpp"
#include "common/core/clock.hpp"

namespace depthwall {

inline constexpr u32 kRecordHeaderBytes = 16 + 14 + 20 + 8;  // pcap, Ethernet, IPv4, UDP.

std::array<u8, 24> pcap_file_header(u32 frame_bytes_max);

// The Ethernet and IP headers are made up around the two addresses, since a socket does not give them.
void write_record_header(u8* out, u32 payload, Nanos unix_time, const Address& from, const Address& to);

}  // namespace depthwall
