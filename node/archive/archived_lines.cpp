#include "node/archive/archived_lines.hpp"

#include <algorithm>

#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "node/archive/archive_source.hpp"
#include "node/archive/journal.hpp"
#include "node/archive/stored_parts.hpp"

namespace depthwall::archive {
namespace {

Header header_of(const LinesConfig& lines, const ReorderWindow& window) {
  Header header;
  header.set_venue(lines.venue);
  header.set_feed(std::string(name_of(lines.feed)));
  for (const Address& address : lines.lines) {
    Header::Line& line = *header.add_lines();
    line.set_ip(address.ip);
    line.set_port(address.port);
  }
  header.set_is_restart(true);
  header.set_addresses(lines.addresses);
  header.set_reorder_wait_ns(window.wait);
  header.set_reorder_packets(window.packets);
  header.set_buffer_bytes(window.buffer_bytes);
  return header;
}

struct ArchiveMeters {
  ArchiveMeters(Metrics& metrics, const Labels& venue)
      : unrecorded(metrics.counter("packets_unrecorded_total", "Packets left out of the recording.", venue)),
        backlog(metrics.real("archive_backlog_ratio", "How full the buffer of the recording's writer is.", venue)),
        stored(metrics.gauge("archive_bytes", "The size of the venue's recordings.", venue)),
        room(metrics.gauge("archive_free_bytes", "The room that is left on the archive's disk.", venue)) {}

  void record(const Recorder& recorder) {
    unrecorded.set(recorder.left_out());
    backlog.set_real(recorder.backlog());
    stored.set(recorder.stored_bytes());
    room.set(recorder.free_bytes());
  }

  Meter& unrecorded;
  Meter& backlog;
  Meter& stored;
  Meter& room;
};

class ArchivedLines final : public PacketSource, LineTap {
 public:
  ArchivedLines(LinesConfig lines, const OpenLines& open, const RecorderConfig& config, const ReorderWindow& window,
                Metrics& metrics)
      : config_(std::move(lines)),
        backlog_bytes_max_(window.buffer_bytes),
        meters_(metrics, {{"venue", config_.venue}}) {
    require_no_writer(config, config_.venue);
    config_.tap = this;
    lines_ = open(config_);
    Header header = header_of(config_, window);
    const StoredSession stored = find_session_to_reload(config, header);
    if (!stored.parts.empty()) {
      log_info("{}: reloading {} and the parts after it", config_.venue, stored.parts.front());
      reload_ = open_for_reload(stored.parts);
      parts_ = stored.parts;
      stage_ = Reload::kArchive;
      header.set_part(stored.parts.size());
    }
    recorder_ = std::make_unique<Recorder>(config, header, stored.recording);
    journal_ = std::make_unique<Journal>(config_, *lines_, *recorder_);
    meters_.record(*recorder_);
  }
  ArchivedLines(const ArchivedLines&) = delete;
  ArchivedLines& operator=(const ArchivedLines&) = delete;
  ~ArchivedLines() override { finish_recording(); }

  int step(Sequencer& sequencer, Nanos now) override {
    if (now >= measure_at_) {
      measure_at_ = now + 100 * kMillisecond;
      meters_.record(*recorder_);
    }
    if (stage_ == Reload::kOver) {
      sequencer.set_tap(journal_.get());
      journal_->step(sequencer, date_, now);
      return lines_->step(sequencer, now);
    }
    if (!rules_) rules_ = sequencer.rules();
    lines_->step(sequencer, now);
    stage_ == Reload::kArchive ? play_archive(sequencer, *rules_, now) : play_backlog(sequencer);
    return 1;
  }

  bool play_archive_with(const ArchiveHooks& hooks) override { return reload_ && reload_->play_archive_with(hooks); }
  bool resume_at(const SourcePlace& place) override { return reload_ && reload_->resume_at(place); }
  void restore(ImageReader& reader) override { reload_->restore(reader); }
  [[nodiscard]] std::vector<std::string> parts_to_reload() const override { return parts_; }
  void note_date(Date date) override { date_ = date; }

  u64 finish_recording() override {
    // What came during a reload is in no book yet, and the next start asks for it again.
    if (!std::exchange(is_finished_, true) && stage_ == Reload::kOver) journal_->finish();
    recorder_->finish();
    return recorder_->left_out();
  }

  [[nodiscard]] Reload reload() const override { return stage_; }
  [[nodiscard]] Feed feed() const override { return config_.feed; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] u32 lines() const override { return lines_->lines(); }
  [[nodiscard]] u32 addresses() const override { return lines_->addresses(); }
  [[nodiscard]] std::string notice() const override { return lines_->notice(); }
  [[nodiscard]] Nanos arrival_time() const override { return (reload_ ? reload_ : lines_)->arrival_time(); }
  [[nodiscard]] Nanos gap_clock(Nanos now) const override {
    return reload_ ? reload_->gap_clock(now) : clock_offset_ + lines_->gap_clock(now);
  }

 private:
  // During a reload, the lines' packets wait in the journal. Those that do not fit are a gap like any other.
  bool take(const Address& line, std::span<const Datagram> datagrams) override {
    if (stage_ == Reload::kOver || journal_->pending().size() < backlog_bytes_max_) journal_->add(line, datagrams);
    return stage_ == Reload::kOver;
  }

  // The sequencer then stands as if the node had run on, deaf, since the last record.
  void play_archive(Sequencer& sequencer, const Sequencer::Rules& rules, Nanos now) {
    reload_->step(sequencer, now);
    if (!reload_->finished() || !sequencer.ring().is_drained()) return;
    for (const std::string& flaw : {reload_->notice(), reload_->damage()}) {
      if (!flaw.empty()) log_warning("{}: {}", config_.venue, flaw);
    }
    log_info("{}: reloaded {} packets", config_.venue, sequencer.counters().used);
    const Nanos downtime = reload_->arrival_time() == 0 ? 0 : lines_->arrival_time() - reload_->arrival_time();
    clock_offset_ = reload_->gap_clock(now) + std::max<Nanos>(downtime, 0) - lines_->gap_clock(now);
    reload_.reset();
    sequencer.set_rules(rules);
    journal_->go_on_from(sequencer);
    stage_ = Reload::kBacklog;
  }

  void play_backlog(Sequencer& sequencer) {
    constexpr int kPacketsMax = 4096;  // More than the lines bring in a step, so that it catches up.
    const std::span<u8> backlog = journal_->pending();
    for (int packets = 0; packets < kPacketsMax && played_ < backlog.size() && sequencer.room() > 0; ++packets) {
      const Record record = first_record(backlog.subspan(played_));
      const ByteView payload = record.datagram.payload;
      u8* const place = sequencer.copy_in(payload);
      if (place == nullptr) return;
      const auto index = std::ranges::find(config_.lines, record.datagram.flow, flow_to) - config_.lines.begin();
      sequencer.offer(static_cast<Line>(index / config_.addresses), {place, payload.size()}, record.time,
                      static_cast<u8>(index % config_.addresses));
      played_ += record.bytes;
    }
    if (played_ == backlog.size()) stage_ = Reload::kOver;
  }

  LinesConfig config_;
  std::size_t backlog_bytes_max_;
  ArchiveMeters meters_;
  std::unique_ptr<PacketSource> lines_;
  std::unique_ptr<PacketSource> reload_;
  std::vector<std::string> parts_;  // That it plays.
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Journal> journal_;
  Reload stage_ = Reload::kOver;
  std::optional<Sequencer::Rules> rules_;  // The node's own.
  std::size_t played_ = 0;                 // Of the backlog's bytes.
  Nanos clock_offset_ = 0;
  Nanos measure_at_ = 0;
  Date date_ = kNoDate;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<PacketSource> open_archived_lines(LinesConfig lines, const OpenLines& open,
                                                  const RecorderConfig& config, const ReorderWindow& window,
                                                  Metrics& metrics) {
  return std::make_unique<ArchivedLines>(std::move(lines), open, config, window, metrics);
}

}  // namespace depthwall::archive
