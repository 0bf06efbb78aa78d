// Where a simulated feed goes: a file, or a node in this process.
#pragma once

#include "node/receive/packet_source.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::sim {

// A BinaryFILE for ITCH, unless the name ends in .pcap; always pcap for other feeds. "-" is standard output.
void write_file(SimFeed& feed, const std::string& path);

// The time that several venues share, as TradingDay counts it. It stands still until started.
struct MarketClock {
  Nanos time;
  std::optional<Nanos> started_at;
};

// The clock must outlive the source.
std::unique_ptr<PacketSource> open_source(SimFeed feed, const MarketClock& clock);

}  // namespace depthwall::sim
