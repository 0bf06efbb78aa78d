#include "tools/cli/book_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/market/ladder_merge.hpp"
#include "common/market/market_text.hpp"

namespace depthwall::cli {
namespace {

std::string orders_text(const Level& level, const char* unknown) {
  return level.orders == 0 ? unknown : std::to_string(level.orders);
}

template <class Row>
void for_each_row(const PrintedBook& book, std::size_t depth, const Row& row) {
  for (const Side side : {kBid, kAsk}) {
    for (std::size_t i = 0; i < std::min(depth, book.sides[side].size()); ++i) {
      row(side == kBid ? 'B' : 'S', i + 1, book.sides[side][i]);
    }
  }
}

void print_csv(const PrintedBooks& books, std::size_t depth) {
  fmt::print("symbol,side,level,price,shares,orders\n");
  for (const auto& [symbol, book] : books) {
    const std::string field = csv_field(symbol);
    for_each_row(book, depth, [&](char side, std::size_t number, const Level& level) {
      fmt::print("{},{},{},{},{},{}\n", field, side, number, format_price(level.price), level.shares,
                 orders_text(level, ""));
    });
  }
}

// Rows are written as they go, and prices as exact decimals, neither of which a JSON library's numbers allow.
void print_json(const PrintedBooks& books, std::size_t depth) {
  const char* separator = "\n";
  fmt::print("[");
  for (const auto& [symbol, book] : books) {
    const std::string quoted = nlohmann::json(printable(symbol)).dump();
    for_each_row(book, depth, [&](char side, std::size_t number, const Level& level) {
      fmt::print(
          R"({}  {{"symbol": {}, "side": "{}", "level": {}, "price": {}, "shares": {}, "orders": {}, "state": "{}"}})",
          separator, quoted, side, number, format_price(level.price), level.shares, orders_text(level, "null"),
          name_of(book.state.value_or(State::kStale)));
      separator = ",\n";
    });
  }
  fmt::print("\n]\n");
}

std::string note_on(const PrintedBook& book) {
  std::vector<std::string> notes;
  const State state = book.state.value_or(State::kStale);
  if (state != State::kLive && state != State::kClosed) notes.emplace_back(name_of(state));
  const auto& [bids, asks] = book.sides;
  const Crossing crossing = bids.empty() || asks.empty() ? Crossing::kNone : crossing_of(bids[0].price, asks[0].price);
  if (crossing != Crossing::kNone) notes.emplace_back(crossing == Crossing::kLocked ? "locked" : "crossed");
  if (!book.without.empty()) notes.push_back("without " + book.without);
  return notes.empty() ? "" : fmt::format(" ({})", fmt::join(notes, ", "));
}

void print_table(const PrintedBooks& books, std::size_t depth) {
  constexpr const char* kRow = "{:>8} {:>12} {:>14} | {:<14} {:>12} {:>8}\n";
  const char* separator = "";
  for (const auto& [symbol, book] : books) {
    const std::size_t rows = std::min(depth, std::max(book.sides[kBid].size(), book.sides[kAsk].size()));
    if (rows == 0 && books.size() > 1) continue;
    fmt::print("{}{}{}\n", separator, printable(symbol), note_on(book));
    fmt::print(kRow, "orders", "shares", "bid", "ask", "shares", "orders");
    for (std::size_t row = 0; row < rows; ++row) {
      std::array<std::array<std::string, 3>, 2> cells;
      for (const Side side : {kBid, kAsk}) {
        if (row >= book.sides[side].size()) continue;
        const Level& level = book.sides[side][row];
        cells[side] = {format_price(level.price), std::to_string(level.shares), orders_text(level, "")};
      }
      fmt::print(kRow, cells[kBid][2], cells[kBid][1], cells[kBid][0], cells[kAsk][0], cells[kAsk][1], cells[kAsk][2]);
    }
    fmt::print("{}", book.footer);
    separator = "\n";
  }
  if (*separator == 0) fmt::print("Every book is empty.\n");
}

}  // namespace

void PrintedBook::take_state(State part) {
  constexpr std::array kRising{State::kClosed,     State::kLive,  State::kHalted,
                               State::kRecovering, State::kStale, State::kIncomplete};
  state = std::ranges::max(state.value_or(part), part, {}, [&](State one) { return std::ranges::find(kRising, one); });
}

void PrintedBook::merge(Side side, std::span<const Level> levels) {
  LadderMerge parts(side);
  parts.add_venue(sides[side].data(), static_cast<u32>(sides[side].size()));
  parts.add_venue(levels.data(), static_cast<u32>(levels.size()));
  std::vector<Level> merged;
  for (MergedLevel level{}; parts.next(level);) merged.push_back(level.total);
  sides[side] = std::move(merged);
}

void print_books(const PrintedBooks& books, std::size_t depth, const std::string& format) {
  if (format == "csv") {
    print_csv(books, depth);
  } else if (format == "json") {
    print_json(books, depth);
  } else {
    print_table(books, depth);
  }
}

}  // namespace depthwall::cli
