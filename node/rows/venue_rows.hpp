// Puts the head on a venue's rows, gives a time to those that lack one, and keeps those within the range.
#pragma once

#include <algorithm>
#include <functional>

#include "node/rows/venue_state.hpp"

namespace depthwall::exports {

// The message that a row comes from. A sequence of zero is no message.
struct Origin {
  Nanos time = 0;
  u64 sequence = 0;
  Nanos received = 0;
  u8 channel = 0;
};

struct TimeBounds {
  Nanos start = 0;
  Nanos end = kNever;

  [[nodiscard]] bool holds(Nanos time) const { return time >= start && time < end; }
};

class VenueRows {
 public:
  // Takes whole rows, one after another. Each has its channel in the venue's column.
  using Sink = std::function<void(std::span<i64> cells)>;

  VenueRows(const Settings& settings, Vocabulary& vocabulary, Sink sink)
      : settings(settings), vocabulary(vocabulary), state(settings, vocabulary), sink_(std::move(sink)) {}

  // As `other` is now, for rows of its books that go elsewhere.
  VenueRows(const VenueRows& other, Sink sink)
      : settings(other.settings),
        vocabulary(other.vocabulary),
        state(other.state),
        feed(other.feed),
        present_time(other.present_time),
        has_lost_date(other.has_lost_date),
        sink_(std::move(sink)),
        first_(other.first_) {}

  // Inlined, so that the cells go straight to their row.
  template <class Cells>
  [[gnu::always_inline]] void add(const Origin& origin, i64 symbol, State symbol_state, const Cells& rest) {
    const Nanos time = is_stamp(origin.time) ? origin.time : std::max(state.latest(), first_);
    if (first_ != 0 && !bounds_.holds(time)) return;
    i64* row = &recent_[recent_cells_];
    row[kTimeColumn] = has_lost_date ? new_york_time_of_day(time) : time;
    row[kVenueColumn] = origin.channel;
    row[kSymbolColumn] = symbol;
    row[kSequenceColumn] = static_cast<i64>(origin.sequence);
    row[kStateColumn] = Vocabulary::number_of(symbol_state);
    row[kHeadColumns] = origin.received == 0 ? table::kNull : origin.received;
    i64* cell = row + settings.head_columns();
#pragma GCC unroll 8
    for (const i64 value : rest) *cell++ = value;
    if (first_ == 0) return hold({row, width_});
    recent_cells_ += width_;
    if (recent_cells_ == recent_.size()) flush();
  }

  // For a symbol of the engine's, if it is wanted.
  template <std::size_t Count>
  [[gnu::always_inline]] void add(const Origin& origin, u32 number, const std::array<i64, Count>& rest) {
    const VenueState::Symbol& symbol = state.symbol(number);
    if (symbol.is_wanted) add(origin, symbol.word, state.state_of(symbol, origin.channel), rest);
  }

  // Rows that came before the session's first stamp take that time.
  void begin_session(Nanos first, TimeBounds bounds);
  void end_session() { first_ = 0; }
  void flush();
  // False if some rows never got a time.
  bool finish();

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] Nanos session_start() const { return first_; }

  // Otherwise the feed had yet to tell the time. Only a stream can be of a session without a date.
  [[nodiscard]] bool is_stamp(Nanos time) const {
    return is_dated(time) || (time > 0 && first_ != 0 && !is_dated(first_));
  }

  // For a snapshot's rows.
  [[nodiscard]] Origin present(u8 channel) const { return {present_time, state.last_sequence(channel), 0, channel}; }

  // Symbols' numbers can differ from run to run, so rows of one message go by name.
  void sort_by_name(std::vector<u32>& numbers);

  const Settings& settings;
  Vocabulary& vocabulary;
  VenueState state;
  Feed feed = kDefaultFeed;
  const event_log::BatchLog* log = nullptr;  // The batch in hand.
  std::size_t trades_kept = SIZE_MAX;        // For breaks to find.
  Nanos present_time = 0;
  bool has_lost_date = false;  // Its line turned out to carry a replay, after its clock had been dated by arrival.
  Nanos unseen_until = 0;      // A stream was not following the session until then.

 private:
  static constexpr std::size_t kRecentRows = 64;

  void hold(std::span<const i64> row);

  Sink sink_;
  std::size_t width_ = settings.fields().size();
  std::vector<i64> recent_ = std::vector<i64>(kRecentRows * width_);
  std::size_t recent_cells_ = 0;
  Nanos first_ = 0;
  Nanos last_begun_ = 0;
  TimeBounds bounds_;
  std::vector<i64> held_;
};

}  // namespace depthwall::exports
