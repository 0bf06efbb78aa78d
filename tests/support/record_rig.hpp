// A venue, its records and readers of them, all stepped by the test's thread.
#pragma once

#include <fmt/format.h>

#include "common/base/time_text.hpp"
#include "node/records/serve/cursor.hpp"
#include "node/records/venue_records.hpp"
#include "node/venue.hpp"
#include "tests/support/exported_rows.hpp"

namespace depthwall::test {

template <class T>
T required(std::optional<T> given) {
  if (!given) throw std::logic_error("something that was required is absent");
  return std::move(*given);
}

struct RecordNode {
  RecordNode(std::unique_ptr<PacketSource> source, const Backend& backend, const EngineConfig& config,
             const RecoveryConfig& recovery = {}, std::size_t history_bytes = records::kHistoryBytesDefault)
      : venue("X", std::move(source), backend, config, publisher, metrics, recovery),
        records(venue.log_queue(), venue.head().info.feed, history_bytes) {}

  std::shared_ptr<records::History> subscribe(exports::Schema schema, std::set<std::string> symbols = {},
                                              u32 depth = 5) {
    return records.subscribe(
        {.schema = schema, .symbols = std::move(symbols), .depth = depth, .has_receive_times = true});
  }

  int make_records(Nanos now) {
    int work = 0;
    while (is_making_records && records.step(now) != 0) ++work;
    return work;
  }

  int step(Nanos now) {
    const int work = make_records(now);
    return work + venue.step(now) + make_records(now);
  }

  void settle(Nanos now) {
    while (step(now) != 0) {
    }
  }

  bool is_making_records = true;
  Metrics metrics;
  Publisher publisher{nullptr, metrics};
  Venue venue;
  records::VenueRecords records;
};

// A cell as `export --prices fixed` writes it.
inline std::string cell_text(table::Type type, i64 cell, const std::vector<std::string>& words) {
  if (type == table::Type::kWord) return words.at(cell);
  if (type == table::Type::kId) return std::to_string(static_cast<u64>(cell));
  if (cell == table::kNull) return "";
  if (type != table::Type::kInstant) return std::to_string(cell);
  const Nanos time = cell % kDay;
  return fmt::format("{}T{:02}:{:02}:{:02}.{:09}Z", format_date(static_cast<Date>(cell / kDay)), time / kHour,
                     time / kMinute % 60, time / kSecond % 60, time % kSecond);
}

// The columns in which a node's rows are those of a file.
inline Words shared_columns(const exports::Settings& settings) {
  Words names;
  for (const table::Field& field : settings.fields()) {
    if (field.name != "venue" && field.name != "receive_time") names.push_back(field.name);
  }
  return names;
}

inline std::string row_text(const std::vector<table::Field>& fields, std::span<const i64> row,
                            const std::vector<std::string>& words) {
  std::string line = cell_text(table::Type::kInstant, row[0], words);
  for (std::size_t column = exports::kSymbolColumn; column < fields.size(); ++column) {
    if (column != exports::kHeadColumns) line += "," + cell_text(fields[column].type, row[column], words);
  }
  return line;
}

struct RecordBatch {
  bool is_snapshot = false;
  std::vector<records::Gap> missed;
  std::optional<records::Position> position;
  State state = State::kRecovering;
  std::vector<std::vector<i64>> rows;
  std::string failure;
};

class RecordReader {
 public:
  RecordReader(std::shared_ptr<records::History> given, const std::optional<records::Position>& after, Nanos now)
      : history(std::move(given)), cursor_(history, after, now) {}

  // Whole ones only.
  std::optional<RecordBatch> next(Nanos now, int parts_max = INT_MAX) {
    for (int parts = 0; parts < parts_max; ++parts) {
      const std::optional<records::BatchPart> part = cursor_.next(now);
      if (!part) break;
      if (part->is_first) batch_ = {part->is_snapshot, part->missed};
      for (std::span<const i64> cells : part->cells) {
        for (; !cells.empty(); cells = cells.subspan(history->width))
          batch_.rows.emplace_back(cells.begin(), cells.begin() + static_cast<int>(history->width));
      }
      if (!part->is_last) continue;
      batch_.position = part->position;
      batch_.state = part->state;
      batch_.failure = part->failure;
      return std::move(batch_);
    }
    return {};
  }

  [[nodiscard]] Words lines(const RecordBatch& batch) const {
    const auto words = history->vocabulary.words();
    const std::vector<table::Field> fields = history->settings.fields();
    Words all;
    for (const std::vector<i64>& row : batch.rows) all.push_back(row_text(fields, row, *words));
    return all;
  }

  std::shared_ptr<records::History> history;

 private:
  records::Cursor cursor_;
  RecordBatch batch_;
};

}  // namespace depthwall::test
