// One exchange inside a node: its ingest, its published image and its metrics.
#pragma once

#include "common/market/venue_listener.hpp"
#include "common/market/venue_meters.hpp"
#include "node/channel_marks.hpp"
#include "node/ingest.hpp"
#include "node/notice_sorter.hpp"
#include "node/opening_spin.hpp"
#include "node/receive/line_log.hpp"
#include "node/receive/line_meters.hpp"
#include "node/receive/load_meters.hpp"
#include "node/sequence/sessions/session_name.hpp"
#include "node/trade_ledger.hpp"

namespace depthwall {

class Venue {
 public:
  Venue(const std::string& name, std::unique_ptr<PacketSource> source, const Backend& backend,
        const EngineConfig& config, Metrics& metrics, const RecoveryConfig& recovery = {});

  // See Ingest's.
  void stop_at(const TypedTime& at) { ingest_.stop_at(at); }

  // The first step gives the listener a snapshot.
  int step(VenueListener& listener, Nanos now);

  [[nodiscard]] const VenueImage& image() const { return image_; }
  [[nodiscard]] const Ingest& ingest() const { return ingest_; }

 private:
  void start_session(VenueListener& listener, Nanos now);
  void start_epoch(VenueListener& listener, Nanos now);
  void publish(const BatchResult& batch, VenueListener& listener, Nanos now);
  bool refresh_info(Nanos now);
  std::span<const SymbolUpdate> mark(std::span<const SymbolUpdate> updates);
  void hold_asked_time(const SessionVerdict& verdict, VenueListener& listener, Nanos now);
  void show_asked_time(const AskedTime& asked, VenueListener& listener, Nanos now);
  void record_metrics(Nanos now);

  Ingest ingest_;
  VenueImage image_;
  SessionName session_;
  TradeLedger ledger_{ingest_.source().feed()};
  std::vector<ChannelStatus> channels_;  // As the image has them.
  OpeningSpin spin_;
  ChannelMarks marks_;
  NoticeSorter notices_;
  AnomalyCounts past_anomalies_{};  // From earlier sessions.
  AnomalyCounts anomalies_{};
  bool holds_asked_time_ = false;  // The image stays as an earlier session of the file left it.
  bool has_shown_asked_time_ = false;
  bool has_been_live_ = false;  // Since the books last started over or were in doubt.

  VenueMeters meters_;
  LineMeters line_meters_;
  LineLog line_log_;
  LoadMeters load_meters_;
  std::array<Meter*, kAnomalies> anomaly_meters_{};
  Meter& batches_;
  Histogram& book_latency_;
  Histogram& publish_latency_;
};

}  // namespace depthwall
