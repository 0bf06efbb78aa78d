// The `bars` schema, for a stream: each trade or break sends its bar anew.
#include <ranges>
#include <unordered_map>

#include "node/rows/bar_sum.hpp"

namespace depthwall::exports {
namespace {

class LiveBarRows final : public SchemaRows {
 public:
  explicit LiveBarRows(VenueRows& rows) : rows_(rows) {}

  void take(const event_log::Event& event, const Origin& origin) override {
    if (event.kind != event_log::EventKind::kTrade) return;
    if (!event.lacks_symbol && !rows_.state.symbol(event.symbol).is_wanted) return;
    if (!ledger_.take(rows_.feed, event, origin) || ledger_.changed() == nullptr) return;
    const TradeLedger::Entry& entry = *ledger_.changed();
    const Nanos start = start_of(entry);
    OpenBar& open = open_[entry.symbol];
    if (start > open.start) open = {start};
    BarSum sum = open.sum;
    const bool is_added = start == open.start && event.trade_kind != TradeKind::kBreak;
    is_added ? sum.add(entry, time_of(entry)) : void(sum = sum_again(entry.symbol, start));
    if (start == open.start) open.sum = sum;

    const bool may_lack_trades =
        rows_.state.suspect_from(entry.symbol, entry.channel) < start + rows_.settings.interval ||
        (rows_.unseen_until != 0 && start <= rows_.unseen_until) ||
        (!is_added && ledger_.has_forgotten() && start <= ledger_.entries().front().time);
    rows_.add({start, origin.sequence, origin.received, origin.channel}, rows_.state.symbol(entry.symbol).word,
              may_lack_trades ? State::kIncomplete : State::kLive, sum.cells());
  }

  void empty_books() override {
    ledger_.clear();
    open_.clear();
  }

  // Trades that are played again would count twice.
  void take_up(std::span<const SymbolState> /*symbols*/) override { empty_books(); }

 private:
  struct OpenBar {
    Nanos start = -1;
    BarSum sum;
  };

  [[nodiscard]] Nanos time_of(const TradeLedger::Entry& entry) const {
    return rows_.is_stamp(entry.time) ? entry.time : rows_.session_start();
  }
  [[nodiscard]] Nanos start_of(const TradeLedger::Entry& entry) const {
    return start_of_bar(time_of(entry), rows_.settings.interval);
  }

  // One symbol's stamps rise, but for a late report.
  [[nodiscard]] BarSum sum_again(u32 symbol, Nanos start) const {
    BarSum sum;
    for (const TradeLedger::Entry& entry : std::views::reverse(ledger_.entries())) {
      if (entry.symbol != symbol || entry.shares == 0) continue;
      if (time_of(entry) < start - kHour) break;
      if (start_of(entry) == start) sum.add(entry, time_of(entry));
    }
    return sum;
  }

  VenueRows& rows_;
  TradeLedger ledger_{rows_.trades_kept};
  std::unordered_map<u32, OpenBar> open_;  // Each symbol's latest.
};

}  // namespace

std::unique_ptr<SchemaRows> make_live_bar_rows(VenueRows& rows) { return std::make_unique<LiveBarRows>(rows); }

}  // namespace depthwall::exports
