// One exchange inside a node: its ingest, the head that goes with its engine's table, and its metrics.
#pragma once

#include "common/link/publisher.hpp"
#include "common/market/venue_meters.hpp"
#include "node/channel_report.hpp"
#include "node/incidents/incident_journal.hpp"
#include "node/ingest.hpp"
#include "node/receive/line_log.hpp"
#include "node/receive/line_meters.hpp"
#include "node/receive/load_meters.hpp"
#include "node/records/log_tap.hpp"
#include "node/sequence/sessions/session_name.hpp"

namespace depthwall {

namespace archive {
class Shortcut;
}

class Venue final : public TableSource {
 public:
  // It must go before the publisher does. Without a driver, the backend's own is used.
  Venue(const std::string& name, std::unique_ptr<PacketSource> source, const Backend& backend,
        const EngineConfig& config, Publisher& publisher, Metrics& metrics, const RecoveryConfig& recovery = {},
        std::unique_ptr<book::Driver> driver = nullptr);

  // See Ingest's.
  void stop_at(const TypedTime& at) { ingest_.stop_at(at); }

  // After that, and before the first step.
  void take_shortcut(const archive::Shortcut& shortcut);

  // As its source's.
  u64 finish_recording() { return ingest_.source().finish_recording(); }

  // The publisher's step must follow each.
  int step(Nanos now);

  [[nodiscard]] const VenueHead& head() const override { return head_; }
  [[nodiscard]] const Ingest& ingest() const { return ingest_; }
  [[nodiscard]] const std::shared_ptr<records::LogQueue>& log_queue() const { return tap_.queue(); }
  [[nodiscard]] const std::shared_ptr<ChannelReport>& channel_report() const { return channel_report_; }
  [[nodiscard]] const std::shared_ptr<Ledger>& ledger() const { return journal_.ledger(); }

 private:
  [[nodiscard]] const Backend& backend() const override { return backend_; }
  [[nodiscard]] u32 log_trades() const override { return ingest_.engine().log_trades(); }
  void start_cut(const CutRequest& request) override;
  void hurry_cut() override { ingest_.engine().hurry_cut(); }
  std::optional<std::span<const CutResult>> take_cut() override;

  void note_edition();
  void start_session(Nanos now);
  void start_epoch(Nanos now);
  void take(const BatchResult& batch, Nanos now);
  bool refresh_channels(std::span<const ChannelStatus> channels);
  bool refresh_head(Nanos now);
  void log_state(State before, Nanos now);
  void hold_asked_time(const SessionVerdict& verdict);
  void show_asked_time(const AskedTime& asked);
  void record_metrics(Nanos now);

  std::string name_;
  Backend backend_;
  Publisher& publisher_;
  Ingest ingest_;
  IncidentJournal journal_{ingest_, IncidentJournal::kOfNode};
  VenueHead head_;
  records::LogTap tap_{ingest_, head_};
  SessionName session_;
  AnomalyCounts past_anomalies_{};  // From earlier sessions.
  AnomalyCounts anomalies_{};
  bool has_been_live_ = false;  // Since the books last started over or were suspect.
  Nanos uncut_since_ = 0;       // When the oldest batch that no cut has followed was taken, if one was ordered.

  Nanos chores_due_at_ = 0;
  bool has_streamed_ = false;  // In this step, and more is to come.
  bool is_cut_ordered_ = false;
  bool holds_asked_time_ = false;  // The head and the table stay as an earlier session of the file left them.
  bool has_shown_asked_time_ = false;
  bool is_head_final_ = false;

  VenueMeters meters_;
  LineMeters line_meters_;
  LineLog line_log_;
  LoadMeters load_meters_;
  std::shared_ptr<ChannelReport> channel_report_;
  std::array<Meter*, kAnomalies> anomaly_meters_{};
  Meter& batches_;
  Histogram& book_latency_;
  Histogram& publish_latency_;
};

}  // namespace depthwall
