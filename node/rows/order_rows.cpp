// The `orders` schema.
#include <unordered_map>

#include "kernels/book/book_records.hpp"
#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {
namespace {

using event_log::Event;
using event_log::EventKind;

class OrderRows final : public SchemaRows {
 public:
  explicit OrderRows(VenueRows& rows) : rows_(rows) {}

  void take(const Event& event, const Origin& origin) override {
    // Without a branch for each, since they come in no order that can be foreseen.
    if (event.kind >= EventKind::kCancel && event.kind <= EventKind::kAdd) return add(event.kind, event, origin);
    switch (event.kind) {
      case EventKind::kSetLevel: return set_level(event, origin);
      case EventKind::kClearSymbol: return clear(event.symbol, origin);
      case EventKind::kClearChannel: return clear_all(event.channel, origin);
      default: return;
    }
  }

  void empty_books() override {
    clear_all({}, {});
    levels_.clear();
  }

  void restore(std::span<const event_log::RestingOrder> orders) override {
    levels_.clear();
    for (const event_log::RestingOrder& order : orders) {
      channels_[order.symbol] = order.channel + 1;
      if (!counts_orders(rows_.feed))
        levels_[book::level_key(book::book_side(order.symbol, order.side), order.price)] = order.shares;
    }
  }

  void add_snapshot(std::span<const event_log::RestingOrder> orders) override {
    for (const event_log::RestingOrder& order : orders) {
      add(EventKind::kAdd,
          {.id = order.id, .price = order.price, .shares = order.shares, .symbol = order.symbol, .side = order.side},
          rows_.present(order.channel));
    }
  }

 private:
  [[gnu::always_inline]] void add(EventKind kind, const Event& event, const Origin& origin) {
    const i64 action = actions_[static_cast<u8>(kind) - static_cast<u8>(EventKind::kCancel)];
    channels_[event.symbol] = origin.channel + 1;
    rows_.add(origin, event.symbol,
              std::array{action, sides_[event.side], static_cast<i64>(event.id), from_millionths(event.price),
                         count_cell(event.shares)});
  }

  // A feed by price has no orders, so each level stands for one.
  void set_level(Event event, const Origin& origin) {
    if (!rows_.state.symbol(event.symbol).is_wanted) return;
    const u64 key = book::level_key(book::book_side(event.symbol, event.side), event.price);
    event.id = event_log::id_of_level(event.side, event.price);
    if (event.shares != 0)
      return add(levels_.insert_or_assign(key, event.shares).second ? EventKind::kAdd : EventKind::kModify, event,
                 origin);
    const auto level = levels_.extract(key);
    if (!level) return;
    event.shares = level.mapped();
    add(EventKind::kCancel, event, origin);
  }

  void clear(u32 symbol, Origin origin) {
    if (channels_[symbol] == 0) return;
    origin.channel = static_cast<u8>(std::exchange(channels_[symbol], 0) - 1);
    rows_.add(origin, symbol, std::array{clear_, Vocabulary::kEmpty, i64{0}, table::kNull, table::kNull});
  }

  void clear_all(std::optional<u32> channel, const Origin& origin) {
    std::vector<u32> symbols;
    for (u32 symbol = 0; symbol < kSymbolsMax; ++symbol) {
      if (channels_[symbol] != 0 && channel.value_or(channels_[symbol] - 1) + 1 == channels_[symbol])
        symbols.push_back(symbol);
    }
    rows_.sort_by_name(symbols);
    for (const u32 symbol : symbols) clear(symbol, origin);
  }

  VenueRows& rows_;
  std::array<i64, 4> actions_{rows_.vocabulary.number_of("cancel"), rows_.vocabulary.number_of("execute"),
                              rows_.vocabulary.number_of("modify"), rows_.vocabulary.number_of("add")};
  i64 clear_ = rows_.vocabulary.number_of("clear");
  std::array<i64, 2> sides_{rows_.vocabulary.number_of("B"), rows_.vocabulary.number_of("S")};
  std::vector<u16> channels_ = std::vector<u16>(kSymbolsMax);  // Plus one, for a symbol with rows since its last clear.
  std::unordered_map<u64, u64> levels_;
};

}  // namespace

std::unique_ptr<SchemaRows> make_order_rows(VenueRows& rows) { return std::make_unique<OrderRows>(rows); }

}  // namespace depthwall::exports
