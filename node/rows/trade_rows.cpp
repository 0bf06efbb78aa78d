// The `trades` schema.
#include "node/rows/trade_ledger.hpp"

namespace depthwall::exports {
namespace {

class TradeRows final : public SchemaRows {
 public:
  explicit TradeRows(VenueRows& rows) : rows_(rows) {}

  void take(const event_log::Event& event, const Origin& origin) override {
    if (event.kind != event_log::EventKind::kTrade) return;
    if (!event.lacks_symbol && !rows_.state.symbol(event.symbol).is_wanted) return;
    const std::optional<event_log::Event> trade = ledger_.take(rows_.feed, event, origin);
    if (!trade) return;
    const bool is_known = trade->shares != 0;
    const i64 aggressor = trade->aggressor == 0 ? Vocabulary::kEmpty : sides_[trade->aggressor == 'B' ? kBid : kAsk];
    const std::array cells{is_known ? from_millionths(trade->price) : table::kNull,
                           is_known ? count_cell(trade->shares) : table::kNull, aggressor,
                           kinds_[static_cast<u8>(trade->trade_kind)], static_cast<i64>(trade->id)};
    if (!trade->lacks_symbol) return rows_.add(origin, trade->symbol, cells);
    // With a list of symbols, it is most likely another's, unless trades went by unseen.
    if (rows_.settings.symbols.empty() || rows_.unseen_until != 0)
      rows_.add(origin, Vocabulary::kEmpty, rows_.state.state_of(origin.channel), cells);
  }

  void empty_books() override { ledger_.clear(); }

 private:
  VenueRows& rows_;
  std::array<i64, 2> sides_{rows_.vocabulary.number_of("B"), rows_.vocabulary.number_of("S")};
  std::array<i64, 4> kinds_{rows_.vocabulary.number_of("displayed"), rows_.vocabulary.number_of("hidden"),
                            rows_.vocabulary.number_of("cross"), rows_.vocabulary.number_of("break")};
  TradeLedger ledger_{rows_.trades_kept};
};

}  // namespace

std::unique_ptr<SchemaRows> make_trade_rows(VenueRows& rows) { return std::make_unique<TradeRows>(rows); }

}  // namespace depthwall::exports
