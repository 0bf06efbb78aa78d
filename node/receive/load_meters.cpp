#include "node/receive/load_meters.hpp"

namespace depthwall {

LoadMeters::Table LoadMeters::table(Metrics& metrics, const std::string& venue, const char* name, u32 capacity) {
  return {metrics.real("table_fill_ratio", "The share of a table that is in use.", {{"venue", venue}, {"table", name}}),
          1.0 / capacity};
}

LoadMeters::LoadMeters(Metrics& metrics, const std::string& venue, const Ingest& ingest, const EngineConfig& config)
    : ingest_(ingest),
      messages_{metrics.real("peak_messages_per_second", "In the busiest millisecond of the last minute.",
                             {{"venue", venue}})},
      packets_{metrics.real("peak_packets_per_second",
                            "In the busiest millisecond of the last minute, without duplicates.", {{"venue", venue}})},
      ring_{metrics.real("ring_high_water_ratio", "The fullest that the receive ring was in the last minute.",
                         {{"venue", venue}})},
      orders_(table(metrics, venue, "orders", config.orders_max)),
      levels_(table(metrics, venue, "levels", config.pool_levels())),
      symbols_(table(metrics, venue, "symbols", kSymbolsMax)),
      stalled_(metrics.gauge("engine_stalled", "1 while packets wait and the book engine finishes no batch.",
                             {{"venue", venue}})) {}

void LoadMeters::record(std::size_t symbols, Nanos now) {
  const bool is_feed = !ingest_.is_loading_any();  // A snapshot goes in as fast as there is room.
  // A repair comes at its server's pace and may reach the ring many steps later, so it is known by its receive time.
  const u64 repair_packets = ingest_.sequencer().counters().packets[kRepair];
  if (!is_feed || repair_packets != repair_packets_) {
    repaired_unix_ = unix_now();
  } else if (repaired_unix_ != 0) {
    repaired_unix_ = lesser(repaired_unix_, unix_now());  // The clock may step back.
  }
  repair_packets_ = repair_packets;
  const BurstGauge::Burst burst = bursts_.follow(ingest_.sequencer().ring(), repaired_unix_);
  messages_.observe(1000.0 * static_cast<double>(burst.messages), now);
  packets_.observe(1000.0 * static_cast<double>(burst.packets), now);
  ring_.observe(is_feed ? ingest_.ring_fill() : 0, now);
  orders_.set(ingest_.table_use().orders);
  levels_.set(ingest_.table_use().pool_levels);
  symbols_.set(symbols);
  stalled_.set(ingest_.is_stalled(now) ? 1 : 0);
}

}  // namespace depthwall
