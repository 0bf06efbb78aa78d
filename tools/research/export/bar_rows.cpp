// The `bars` schema. A trade can be broken hours later, so a session's bars are made at its end.
#include <unordered_map>

#include "node/rows/bar_sum.hpp"
#include "tools/research/export/file_schemas.hpp"

namespace depthwall::exports {
namespace {

class BarRows final : public SchemaRows {
 public:
  explicit BarRows(VenueRows& rows) : rows_(rows) {}

  void take(const event_log::Event& event, const Origin& origin) override {
    if (event.kind == event_log::EventKind::kTrade &&
        (event.lacks_symbol || rows_.state.symbol(event.symbol).is_wanted))
      ledger_.take(rows_.feed, event, origin);
  }

  void end_session(const SessionSpan& session) override {
    for (const Sum& sum : sum_trades()) {
      const Nanos end = sum.last.time + rows_.settings.interval;
      State state = session.has_end || end <= session.last ? State::kLive : State::kStale;
      if (rows_.state.suspect_from(sum.symbol, sum.last.channel) < end) state = State::kIncomplete;
      rows_.add(sum.last, rows_.state.symbol(sum.symbol).word, state, sum.bar.cells());
    }
    ledger_.clear();
  }

 private:
  struct Sum {
    Origin last;  // Its last trade, but with the bar's time.
    u32 symbol;
    BarSum bar;
  };

  // In the order of their times, and then of their symbols.
  std::vector<Sum> sum_trades() {
    std::vector<Sum> sums;
    std::unordered_map<u64, std::size_t> places;
    for (const TradeLedger::Entry& entry : ledger_.entries()) {
      const Nanos time = is_dated(entry.time) ? entry.time : rows_.session_start();
      if (entry.shares == 0) continue;
      const Nanos start = start_of_bar(time, rows_.settings.interval);
      const auto [place, is_new] = places.try_emplace(start / kMillisecond * kSymbolsMax + entry.symbol, sums.size());
      Sum& sum = is_new ? sums.emplace_back() : sums[place->second];
      sum.last = {start, entry.sequence, entry.received, entry.channel};
      sum.symbol = entry.symbol;
      sum.bar.add(entry, time);
    }
    std::ranges::sort(sums, {},
                      [&](const Sum& sum) { return std::tie(sum.last.time, rows_.state.name_of(sum.symbol)); });
    return sums;
  }

  VenueRows& rows_;
  TradeLedger ledger_{rows_.trades_kept};
};

}  // namespace

std::unique_ptr<SchemaRows> make_bar_rows(VenueRows& rows) { return std::make_unique<BarRows>(rows); }

}  // namespace depthwall::exports
