// The `ticks` schema, for a stream: the wanted symbols' levels are kept here, from the log's steps.
#include <map>

#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {
namespace {

using event_log::Event;
using event_log::EventKind;

class LiveTickRows final : public SchemaRows {
 public:
  explicit LiveTickRows(VenueRows& rows) : rows_(rows) {}

  void take(const Event& event, const Origin& origin) override {
    if (event.kind == EventKind::kClearChannel) return clear_channel(event.channel);
    if (event.kind != EventKind::kClearSymbol && event.kind <= EventKind::kSetLevel) return;
    Book* book = touch(event.symbol);
    if (book == nullptr) return;
    if (event.kind == EventKind::kClearSymbol) return void(book->sides = {});
    book->channel = origin.channel;
    if (event.kind != EventKind::kLevelLoses) book->is_mid_event = event.holds;
    if (event.kind != EventKind::kEventGoesOn) change_level(*book, event);
  }

  void end_message(const Origin& origin) override {
    if (touched_.size() > 1) rows_.sort_by_name(touched_);
    for (const u32 number : touched_) add_if_changed(number, origin);
    touched_.clear();
  }

  void empty_books() override {
    for (const u32 number : shown_symbols()) rows_.add({}, rows_.state.symbol(number).word, State::kLive, empty_);
    for (std::unique_ptr<Book>& book : books_) book.reset();
  }

  void take_up(std::span<const SymbolState> symbols) override {
    for (std::unique_ptr<Book>& book : books_) book.reset();
    for (const SymbolState& symbol : symbols) {
      if (Book* book = touch(symbol.symbol)) book->is_mid_event = symbol.mid_event;
    }
    touched_.clear();
  }

  void restore(std::span<const event_log::RestingOrder> orders) override {
    for (const std::unique_ptr<Book>& book : books_) {
      if (book) *book = {.shown = empty_, .is_mid_event = book->is_mid_event};
    }
    for (const event_log::RestingOrder& order : orders) {
      Book* book = touch(order.symbol);
      book->channel = order.channel;
      change_level(*book,
                   {.price = order.price, .shares = order.shares, .kind = EventKind::kLevelGains, .side = order.side});
    }
    for (const u32 number : std::exchange(touched_, {})) settle_row(number);
  }

  // A book that is inside an event is given as it last was whole.
  void add_snapshot(std::span<const event_log::RestingOrder> /*orders*/) override {
    for (const u32 number : shown_symbols()) {
      Book& book = *books_[number];
      if (!book.is_mid_event && !draft(book)) book.shown = cells_;  // Its counts of orders may have changed alone.
      add_shown(number, rows_.present(book.channel));
    }
  }

 private:
  struct Size {
    i64 shares = 0;
    i64 orders = 0;
  };

  struct Book {
    std::array<std::map<Millionths, Size>, 2> sides;  // Best first, with bids' prices negated.
    std::vector<i64> shown;                           // The cells of its last row.
    bool shows_levels = false;
    bool is_mid_event = false;
    u8 channel = 0;
  };

  // Null for a symbol that is not wanted.
  Book* touch(u32 number) {
    if (!rows_.state.symbol(number).is_wanted) return nullptr;
    if (!books_[number]) books_[number] = std::make_unique<Book>(Book{.shown = empty_});
    if (touched_.empty() || touched_.back() != number) touched_.push_back(number);
    return books_[number].get();
  }

  void clear_channel(u8 channel) {
    for (u32 number = 0; number < kSymbolsMax; ++number) {
      if (books_[number] && books_[number]->channel == channel) touch(number)->sides = {};
    }
  }

  static void change_level(Book& book, const Event& step) {
    auto& levels = book.sides[step.side];
    const auto level = levels.try_emplace(step.side == kBid ? -step.price : step.price).first;
    Size& size = level->second;
    const auto shares = static_cast<i64>(step.shares);
    if (step.kind == EventKind::kLevelIsSet) size.shares = shares;
    if (step.kind == EventKind::kLevelGains) size = {size.shares + shares, size.orders + (shares != 0 ? 1 : 0)};
    if (step.kind == EventKind::kLevelLoses) size = {size.shares - shares, size.orders - (step.holds ? 0 : 1)};
    if (size.shares <= 0) levels.erase(level);
  }

  // Fills in `cells_`, and returns whether a price or a size differs from the book's last row.
  bool draft(Book& book) {
    cells_ = empty_;
    bool has_moved = false;
    for (const Side side : {kBid, kAsk}) {
      auto level = book.sides[side].begin();
      for (u32 place = 0; place < rows_.settings.depth; ++place) {
        const LevelCells cells(cells_, place, side);
        if (level != book.sides[side].end()) {
          cells.price = from_millionths(side == kBid ? -level->first : level->first);
          cells.shares = level->second.shares;
          if (counts_orders(rows_.feed)) cells.orders = level->second.orders;
          ++level;
        }
        const LevelCells shown(book.shown, place, side);
        has_moved |= cells.price != shown.price || cells.shares != shown.shares;
      }
    }
    return has_moved;
  }

  // Returns whether it differs from the last.
  bool settle_row(u32 number) {
    Book& book = *books_[number];
    if (book.is_mid_event || !draft(book)) return false;
    std::swap(book.shown, cells_);
    book.shows_levels = !book.sides[kBid].empty() || !book.sides[kAsk].empty();
    return true;
  }

  void add_shown(u32 number, const Origin& origin) {
    const VenueState::Symbol& symbol = rows_.state.symbol(number);
    rows_.add(origin, symbol.word, rows_.state.state_of(symbol, origin.channel), books_[number]->shown);
  }

  void add_if_changed(u32 number, const Origin& origin) {
    if (settle_row(number)) add_shown(number, origin);
  }

  // Those whose last row had levels, by name.
  std::vector<u32> shown_symbols() {
    std::vector<u32> numbers;
    for (u32 number = 0; number < kSymbolsMax; ++number) {
      if (books_[number] && books_[number]->shows_levels) numbers.push_back(number);
    }
    rows_.sort_by_name(numbers);
    return numbers;
  }

  VenueRows& rows_;
  std::vector<i64> empty_ = std::vector<i64>(std::size_t{kLevelColumns} * rows_.settings.depth, table::kNull);
  std::vector<i64> cells_;
  std::vector<std::unique_ptr<Book>> books_ = std::vector<std::unique_ptr<Book>>(kSymbolsMax);
  std::vector<u32> touched_;  // By the message in hand.
};

}  // namespace

std::unique_ptr<SchemaRows> make_live_tick_rows(VenueRows& rows) { return std::make_unique<LiveTickRows>(rows); }

}  // namespace depthwall::exports
