// Makes one schema's rows from a venue's log.
#pragma once

#include <utility>

#include "node/rows/venue_rows.hpp"
#include "node/sequence/time/asked_time.hpp"

namespace depthwall::exports {

class SchemaRows {
 public:
  virtual ~SchemaRows() = default;

  virtual void begin_batch(const ticks::TickBatch& /*batch*/) {}
  // Returns the next message that has rows but perhaps no event.
  [[nodiscard]] virtual u32 next_message() const { return UINT32_MAX; }
  virtual void take_message(const Origin& /*origin*/) {}

  // An event that is not about states.
  virtual void take(const event_log::Event& event, const Origin& origin) = 0;

  // After the events of a message that had steps or a clear.
  virtual void end_message(const Origin& /*origin*/) {}

  // These two are for a change of its state.
  virtual void note_symbol(u32 /*number*/) {}
  virtual void note_channel(u32 /*number*/) {}

  virtual void begin_session(const SessionSpan& /*session*/) {}
  virtual void end_session(const SessionSpan& /*session*/) {}
  // Another session follows, with empty books.
  virtual void empty_books() {}

  // The rest are for a reader who begins in mid-session. Orders are sorted by symbol, side, price from the best, and
  // place. Ticks need none for a snapshot, once they have been restored.
  virtual void take_up(std::span<const SymbolState> /*symbols*/) {}
  virtual void restore(std::span<const event_log::RestingOrder> /*orders*/) {}
  virtual void add_snapshot(std::span<const event_log::RestingOrder> /*orders*/) {}
};

std::unique_ptr<SchemaRows> make_order_rows(VenueRows& rows);
std::unique_ptr<SchemaRows> make_trade_rows(VenueRows& rows);
std::unique_ptr<SchemaRows> make_status_rows(VenueRows& rows);
std::unique_ptr<SchemaRows> make_imbalance_rows(VenueRows& rows);

// For a stream, which cannot wait for a batch's passes or for the session's end.
std::unique_ptr<SchemaRows> make_live_tick_rows(VenueRows& rows);
std::unique_ptr<SchemaRows> make_live_bar_rows(VenueRows& rows);

// A hostile feed's count may not fit.
inline i64 count_cell(u64 count) { return static_cast<i64>(std::min<u64>(count, INT64_MAX)); }

}  // namespace depthwall::exports
