#include <fmt/format.h>
#include <malloc.h>

#include <map>
#include <ranges>

#include "common/base/error.hpp"
#include "common/market/spelling.hpp"
#include "common/service/log.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/capture_venue.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/export_flags.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/research/export/consolidated_ticks.hpp"
#include "tools/research/export/row_merge.hpp"
#include "tools/research/export/time_order.hpp"
#include "tools/research/export/venue_export.hpp"

namespace depthwall::cli {
namespace {

// Groups of rows are made on one thread and freed on another, megabytes at a time. Left to itself the allocator gives
// them back to the system, and faulting them in again takes longer than filling them.
void reuse_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

class Export {
 public:
  explicit Export(const ExportFlags& flags)
      : input_(flags.input), settings_(flags.settings()), range_(flags.start, flags.end), output_(flags.writer()) {
    std::vector<ListedCapture> captures = list_captures(flags.paths, flags.venues);
    for (const ListedCapture& capture : captures) require_output(output_.path, capture.path);
    choice_.keeps_receive_times = true;
    backend_ = input_.backend.choose();
    is_one_file_ = captures.size() == 1;
    if (is_one_file_) {  // It may be a pipe, so it is opened only once.
      only_source_ = open(captures[0]);
      captures[0].has_receive_times = only_source_->has_receive_times();
      if (captures[0].venue.empty()) captures[0].venue = venue_of_capture(captures[0].path, *only_source_);
    }
    venues_ =
        is_one_file_ ? std::vector<std::vector<ListedCapture>>{captures} : sort_into_venues(captures, feed_, choice_);
    backend_.threads = std::max<u32>(backend_.threads / venues_.size(), 1);  // Venues are read side by side.
    for (const std::vector<ListedCapture>& days : venues_) {
      for (const ListedCapture& day : days) {
        settings_.has_receive_times |= day.has_receive_times;
        progress_.expect(day.path);
        if (day.first_session) range_.meet(exports::dated(*day.first_session, day.path));
      }
    }
    if (settings_.is_consolidated) warn_of_lacking_days();
    input_.ticks = settings_.passes();
  }

  std::vector<std::string> run() {
    const std::unique_ptr<table::Writer> writer = table::open_writer(output_, settings_.fields());
    suspicions_.resize(venues_.size());
    {
      std::list<exports::RowStream> streams;
      for (std::size_t venue = 0; venue < venues_.size(); ++venue) {
        streams.emplace_back(
            [&, venue](exports::RowStream& stream, const std::stop_token& stop) { read_venue(venue, stream, stop); });
      }
      write(streams, *writer);
    }
    progress_.end();
    check_symbols();
    writer->close();
    std::vector<std::string> lines;
    for (const auto& [file, suspicion] : suspicions_ | std::views::join)
      lines.push_back(is_one_file_ ? suspicion : fmt::format("{}: {}", printable(file), suspicion));
    return lines;
  }

 private:
  [[nodiscard]] std::optional<archive::Shortcut> shortcut_through(const ListedCapture& day,
                                                                  exports::VenueExport& rows) const {
    archive::IndexedCapture capture{day.path, feed_, choice_, input_.engine};
    capture.choice.later_parts = day.later_parts;
    input_.market.apply(capture.engine, day.venue, day.path);
    return archive::Shortcut::find(capture, [&](const archive::Index& index) { return rows.wanted_of(index); });
  }

  [[nodiscard]] std::unique_ptr<PacketSource> open(const ListedCapture& capture, bool is_from_start = true) const {
    CaptureChoice choice = choice_;
    if (is_from_start) choice.backend = backend_;
    choice.rebuilds = settings_.passes().depth == 0 ? Rebuilds::kBySnapshot : Rebuilds::kNone;
    return capture.open(feed_, choice);
  }

  void read_venue(std::size_t venue, exports::RowStream& stream, const std::stop_token& stop) {
    const auto put = [&](table::Rows group) { stream.put(std::move(group), stop); };
    exports::TimeOrder in_order(settings_, vocabulary_, put);
    exports::VenueExport rows(
        settings_, vocabulary_, range_, backend_, venues_[venue][0].venue,
        [&](table::Rows group) { settings_.is_consolidated ? in_order.take(group) : put(std::move(group)); });
    for (const ListedCapture& day : venues_[venue]) {
      const bool is_too_late = day.first_session && day.first_session->first - kMinute >= range_.bounds().end;
      if (is_too_late && &day != venues_[venue].data()) break;
      const std::optional<archive::Shortcut> shortcut = shortcut_through(day, rows);
      std::unique_ptr<PacketSource> source = is_one_file_ ? std::move(only_source_) : nullptr;
      if (!source || shortcut) source = open(day, !shortcut);
      rows.begin_file(day.path, source->feed(), day.has_receive_times);
      const auto watch = [&, report = progress_.reporter(day.path)](const Ingest& ingest, Nanos now) {
        if (stop.stop_requested()) throw Stopped();
        report(ingest, now);
      };
      const std::set<std::string> names =
          input_.play(std::move(source), day.path, day.venue, backend_, rows, watch, shortcut ? &*shortcut : nullptr);
      const std::scoped_lock lock(mutex_);
      for (const std::string& name : names) known_.insert(common_spelling(name));
    }
    suspicions_[venue] = rows.finish();
    in_order.finish();
  }

  void write(std::list<exports::RowStream>& streams, table::Writer& writer) {
    if (streams.size() == 1 && !settings_.is_consolidated) {
      while (std::optional<table::Rows> rows = streams.front().take()) writer.write(std::move(*rows));
      return;
    }
    exports::RowBuffer out(settings_.fields().size(), vocabulary_,
                           [&](table::Rows rows) { writer.write(std::move(rows)); });
    exports::ConsolidatedTicks sums(settings_, streams.size(), range_, out);
    const std::size_t time_column =
        settings_.is_consolidated ? settings_.fields().size() : std::size_t{exports::kTimeColumn};
    exports::merge_by_time(streams, time_column, [&](std::size_t venue, std::span<const i64> row) {
      settings_.is_consolidated ? sums.take(venue, row.first(time_column)) : out.add(row);
    });
    out.flush();
  }

  void warn_of_lacking_days() const {
    std::map<Date, std::set<std::string>> venues_of;
    for (const ListedCapture& day : venues_ | std::views::join) {
      if (day.first_session) venues_of[day.first_session->day].insert(day.venue);
    }
    for (const auto& [date, venues] : venues_of) {
      if (venues.size() != venues_.size())
        log_warning("only {} has a capture that begins on {}, so that day's sums may lack the rest",
                    fmt::join(venues, " and "), format_date(date));
    }
  }

  void check_symbols() const {
    std::vector<std::string> lacking;
    for (const std::string& symbol : settings_.symbols) {
      if (!known_.contains(symbol)) lacking.push_back(printable(symbol));
    }
    if (lacking.empty()) return;
    if (lacking.size() == settings_.symbols.size()) refuse_unknown_symbol(*settings_.symbols.begin(), known_.size());
    log_warning("not in the input: {}", fmt::join(lacking, " "));
  }

  TickInput input_;
  exports::Settings settings_;
  exports::TimeRange range_;
  table::WriterConfig output_;
  std::optional<Feed> feed_ = parse_optional_feed(input_.feed);
  CaptureChoice choice_ = input_.capture.choice();
  Backend backend_;
  bool is_one_file_ = false;
  std::unique_ptr<PacketSource> only_source_;
  std::vector<std::vector<ListedCapture>> venues_;
  exports::Vocabulary vocabulary_;
  FilesProgress progress_;
  std::vector<std::vector<std::pair<std::string, std::string>>> suspicions_;  // For each venue.
  std::mutex mutex_;                                                          // Guards the next.
  std::set<std::string> known_;
};

}  // namespace

int run_export(const Arguments& arguments) {
  ExportFlags given;
  Flags flags("export", "Writes the orders, trades, ticks, bars, status or imbalances in captures, as CSV or Parquet.");
  given.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  reuse_freed_memory();
  return report_suspicions(Export(given).run());
}

}  // namespace depthwall::cli
