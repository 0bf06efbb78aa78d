// The socket receive path, on loopback.
#include "node/receive/udp_source.hpp"

#include "node/ingest.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/held_driver.hpp"

namespace depthwall::test {
namespace {

TEST(UdpSource, ABacklogOfSmallPacketsIsPackedIntoTheRing) {
  EngineConfig config = small_engine();
  config.ring_bytes = 1 << 20;
  const u64 packets = 8 * config.ring_bytes / LineReceiver::kSlotBytes;
  const Address line = free_udp_address();
  Metrics metrics;
  bool is_held = true;
  Ingest ingest(open_lines({.venue = "X", .feed = Feed::kItch, .lines = {line}}, metrics), {}, config,
                std::make_unique<HeldDriver>(is_held));
  const LineSender sender({line}, {});
  for (u64 id = 1; id <= packets; ++id) {
    sender.send(mold_packet(id, Messages{Itch().add(id, 'B', 1, 5000)}));
    if (id % 20 != 0 && id != packets) continue;
    while (ingest.sequencer().counters().packets[kLineA] < id && ingest.ring_fill() < 0.9) ingest.step(kHour);
    ASSERT_EQ(ingest.sequencer().counters().packets[kLineA], id);
  }
  is_held = false;
  while (ingest.step(kHour) > 0) {
  }
  EXPECT_EQ(ingest.totals().anomalies, AnomalyCounts{});
  EXPECT_EQ(ingest.engine().books().at(0).sides[kBid].at(0).shares, packets);
}

}  // namespace
}  // namespace depthwall::test
