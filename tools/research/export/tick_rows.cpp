// The `ticks` schema, for one venue.
#include "tools/research/export/consolidated_ticks.hpp"
#include "tools/research/export/file_schemas.hpp"
#include "tools/research/tick_order.hpp"

namespace depthwall::exports {
namespace {

class TickRows final : public SchemaRows {
 public:
  TickRows(VenueRows& rows, Backend backend) : rows_(rows), backend_(std::move(backend)) {}

  void begin_batch(const ticks::TickBatch& batch) override {
    const std::size_t count = batch.rows.count;
    heads_ = to_host(head_room_, batch.rows.heads, count);
    rungs_ = to_host(rung_room_, batch.rows.rungs, 2 * depth_ * count);
    orders_ = batch.rows.orders == nullptr ? nullptr : to_host(order_room_, batch.rows.orders, 2 * depth_ * count);
    order_ = research::in_feed_order({heads_, count}, batch.messages);
    next_ = 0;
  }

  [[nodiscard]] u32 next_message() const override {
    return next_ == order_.size() ? UINT32_MAX : heads_[order_[next_]].message;
  }

  // One that clears a channel has a tick for each of its symbols.
  void take_message(const Origin& message) override {
    const std::size_t first = next_;
    for (const u32 own = next_message(); next_message() == own; ++next_)
      rows_.state.symbol(heads_[order_[next_]].symbol);
    const std::span own = std::span(order_).subspan(first, next_ - first);
    std::ranges::sort(own, {},
                      [&](u32 tick) -> const std::string& { return rows_.state.name_of(heads_[tick].symbol); });
    for (const u32 tick : own) add(tick, message);
  }

  void take(const event_log::Event& /*event*/, const Origin& /*origin*/) override {}

  void note_symbol(u32 number) override {
    const VenueState::Symbol& symbol = rows_.state.symbol(number);
    if (symbol.is_wanted) mark(symbol.word, symbol.own_state());
  }

  void note_channel(u32 number) override {
    const State state = rows_.state.has_suspect_channel() ? State::kIncomplete : State::kLive;
    const Nanos from = state == State::kLive ? 0 : std::max(rows_.state.latest(number), rows_.session_start());
    mark(Vocabulary::kEmpty, state, from);
  }

  void begin_session(const SessionSpan& session) override {
    date_ = session.day;
    mark(Vocabulary::kEmpty, rows_.state.has_suspect_channel() ? State::kIncomplete : State::kLive, session.first);
    add_emptied();
  }

  void end_session(const SessionSpan& session) override {
    if (session.has_end || rows_.state.has_suspect_channel()) return;
    mark(Vocabulary::kEmpty, State::kStale, session.last + 1);
  }

  void restore(std::span<const event_log::RestingOrder> orders) override {
    for (const event_log::RestingOrder& order : orders)
      shows_levels_[order.symbol] = rows_.state.symbol(order.symbol).is_wanted;
  }

  void empty_books() override {
    std::vector<u32> symbols;
    for (u32 symbol = 0; symbol < kSymbolsMax; ++symbol) {
      if (shows_levels_[symbol]) symbols.push_back(symbol);
      shows_levels_[symbol] = false;
    }
    rows_.sort_by_name(symbols);
    for (const u32 symbol : symbols) emptied_.push_back(rows_.state.symbol(symbol).word);
    // A sum must first hear of the new date, or it would add the other venues' books of the old one.
    if (!rows_.settings.is_consolidated) add_emptied();
  }

 private:
  template <class T>
  const T* to_host(bulk::Column<T>& room, const T* from, std::size_t count) {
    T* into = room.fit(backend_, count, Placement::kPinned);
    bulk::copy(backend_, into, from, count);
    return into;
  }

  void add(u32 tick, Origin origin) {
    const ticks::TickHead& head = heads_[tick];
    const VenueState::Symbol& symbol = rows_.state.symbol(head.symbol);
    if (is_dated(head.time)) rows_.state.note_time(origin.channel, head.time);
    if (!symbol.is_wanted) return;
    for (u32 place = 0; place < 2 * depth_; ++place) {
      const std::size_t at = std::size_t{2} * depth_ * tick + place;
      const bool is_there = rungs_[at].shares != 0;
      const LevelCells cells(cells_, place % depth_, place < depth_ ? kBid : kAsk);
      cells.price = is_there ? from_millionths(rungs_[at].price) : table::kNull;
      cells.shares = is_there ? count_cell(rungs_[at].shares) : table::kNull;
      cells.orders = is_there && orders_ != nullptr ? orders_[at] : table::kNull;
    }
    shows_levels_[head.symbol] = LevelCells(cells_, 0, kBid).shares > 0 || LevelCells(cells_, 0, kAsk).shares > 0;
    origin.time = head.time;
    rows_.add(origin, symbol.word, rows_.state.state_of(symbol, origin.channel), cells_);
  }

  void add_emptied() {
    std::ranges::fill(cells_, table::kNull);
    for (const i64 symbol : std::exchange(emptied_, {})) rows_.add({}, symbol, State::kLive, cells_);
  }

  void mark(i64 symbol, State state, Nanos time = 0) {
    if (!rows_.settings.is_consolidated) return;
    cells_[0] = date_;
    rows_.add({time, kMarkerSequence}, symbol, state, cells_);
  }

  VenueRows& rows_;
  Backend backend_;
  u32 depth_ = rows_.settings.depth;
  bulk::Column<ticks::TickHead> head_room_;
  bulk::Column<ticks::Rung> rung_room_;
  bulk::Column<u32> order_room_;
  const ticks::TickHead* heads_ = nullptr;
  const ticks::Rung* rungs_ = nullptr;
  const u32* orders_ = nullptr;
  std::vector<u32> order_;
  std::size_t next_ = 0;
  std::vector<i64> cells_ = std::vector<i64>(std::size_t{kLevelColumns} * depth_);
  std::vector<bool> shows_levels_ = std::vector<bool>(kSymbolsMax);  // In a symbol's last row.
  std::vector<i64> emptied_;  // The words of symbols whose empty rows are still to come.
  Date date_ = kNoDate;
};

}  // namespace

std::unique_ptr<SchemaRows> make_tick_rows(VenueRows& rows, const Backend& backend) {
  return std::make_unique<TickRows>(rows, backend);
}

}  // namespace depthwall::exports
