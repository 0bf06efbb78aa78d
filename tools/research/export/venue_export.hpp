// Turns one venue's batches into rows, file after file and session after session.
#pragma once

#include "node/index/shortcut.hpp"
#include "node/rows/log_follower.hpp"
#include "tools/research/export/row_buffer.hpp"
#include "tools/research/export/time_range.hpp"
#include "tools/research/tick_listener.hpp"

namespace depthwall::exports {

// Rows have instants, so this throws UsageError for a session without a date.
SessionSpan dated(const SessionSpan& session, const std::string& file);

class VenueExport final : public research::TickListener {
 public:
  VenueExport(const Settings& settings, Vocabulary& vocabulary, TimeRange& range, const Backend& backend,
              const std::string& venue, RowBuffer::Sink sink);

  void begin_file(const std::string& name, Feed feed, bool has_receive_times);

  // The stretch of an indexed file that gives its rows.
  std::optional<archive::Shortcut::Wanted> wanted_of(const archive::Index& index);

  Nanos begin_session(const SessionSpan& session) override;
  void doubt(const ChannelSet& channels) override;
  void begin_snapshot(u8 channel) override { follower_.begin_snapshot(channel); }
  void end_snapshot(u8 channel, u64 next_sequence) override { follower_.end_snapshot(channel, next_sequence); }
  void take_up(const Checkpoint& checkpoint) override;
  void take(const ticks::TickBatch& batch) override;
  void end_session(const research::SessionEnd& session) override;

  // Returns why any session is suspect, with its file's name.
  std::vector<std::pair<std::string, std::string>> finish();

 private:
  TimeRange::Bounds bounds_in(const SessionSpan& session);
  void take_rows(std::span<i64> cells);

  i64 venue_;
  RowBuffer buffer_;
  VenueRows rows_;
  TimeRange& range_;
  std::unique_ptr<SchemaRows> schema_;
  LogFollower follower_{rows_, *schema_};
  std::string file_;
  std::string earlier_file_;
  bool is_files_first_ = false;  // Of the session to come.
  std::optional<SessionSpan> first_session_;
  SessionSpan last_session_;
  std::vector<std::pair<std::string, std::string>> suspicions_;
};

}  // namespace depthwall::exports
