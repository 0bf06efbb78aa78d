#include "wall/prior_closes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "wall/symbol_heading.hpp"

namespace depthwall {
namespace {

struct Entry {
  std::size_t line;
  std::string symbol;
  std::string price;
};

struct Entries {
  char delimiter;
  std::vector<Entry> list;
};

std::size_t close_column(const TextRow& headings, const std::string& path) {
  constexpr std::array<std::string_view, 8> kBestFirst{"PRIORCLOSE", "PREVIOUSCLOSE", "PREVCLOSE", "CLOSE",
                                                       "CLOSELAST",  "LASTSALE",      "LAST",      "PRICE"};
  for (const std::string_view wanted : kBestFirst) {
    for (std::size_t column = 0; column < headings.cells.size(); ++column) {
      std::string letters = in_capitals(headings.cells[column]);
      std::erase_if(letters, [](char letter) { return letter < 'A' || letter > 'Z'; });
      if (letters == wanted) return column;
    }
  }
  throw UsageError("{}:{}: no column is headed Close or Prior Close", path, headings.line);
}

std::vector<Entry> entries_of(std::span<const TextRow> rows, std::size_t symbols, std::size_t prices,
                              std::size_t columns, const std::string& path) {
  std::vector<Entry> entries;
  for (const TextRow& row : rows) {
    if (row.width() > columns)
      throw UsageError("{}:{}: this row has more cells than the first; put a price with commas in quotes", path,
                       row.line);
    Entry entry{row.line, in_capitals(row.cell(symbols)), std::string(row.cell(prices))};
    const bool has_price = !entry.price.empty() && in_capitals(entry.price) != "N/A" && entry.price != "#N/A";
    if (!entry.symbol.empty() && has_price) entries.push_back(std::move(entry));
  }
  return entries;
}

Entries entries_in(std::string_view text, const std::string& path) {
  if (const std::optional<TextTable> table = find_table(text, heads_symbols, path)) {
    const TextRow& heading = table->heading();
    return {table->delimiter,
            entries_of(table->body(), symbol_column(heading), close_column(heading, path), heading.cells.size(), path)};
  }
  for (const char& delimiter : std::string_view("\t;|,")) {  // A comma may also stand in a price.
    const std::vector<TextRow> rows = split_rows(text, {&delimiter, 1}, path);
    if (!rows.empty() && (rows[0].cells.size() == 2 || rows[0].width() == 2))
      return {delimiter, entries_of(rows, 0, 1, 2, path)};
  }
  throw UsageError("{} lists no prices; write SYMBOL,PRICE on each line, or head two columns Symbol and Close", path);
}

// Such as 1,234 or 12,345,678.
bool is_in_thousands(std::string_view whole, char mark) {
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if ((whole[at] == mark) != ((whole.size() - at) % 4 == 0)) return false;
  }
  return whole.front() != mark && whole.front() != '0';
}

// A space, or the other of '.' and ',', may part thousands.
std::optional<Price> price_in(std::string_view cell, char decimal_mark) {
  cell.remove_prefix(std::min(cell.find_first_not_of("$ "), cell.size()));
  std::string plain(cell.substr(0, cell.find_last_not_of("$ ") + 1));
  const char thousands_mark = decimal_mark == '.' ? ',' : '.';
  std::ranges::replace(plain, ' ', thousands_mark);
  if (const std::size_t last = plain.rfind(thousands_mark); last != std::string::npos) {
    const std::string whole = plain.substr(0, plain.find(decimal_mark));
    if (last >= whole.size() || !is_in_thousands(whole, thousands_mark)) return {};
  }
  std::erase(plain, thousands_mark);
  std::ranges::replace(plain, ',', '.');
  double dollars = -1;
  const char* end = plain.data() + plain.size();
  const bool fits = std::from_chars(plain.data(), end, dollars).ptr == end && dollars >= 0 &&
                    dollars * kDollar <= static_cast<double>(kPriceMax);
  return fits ? std::optional<Price>(std::llround(dollars * kDollar)) : std::nullopt;
}

// 1,234 and 1.234 each have two readings. The delimiter and the file's other prices decide which.
class PriceReader {
 public:
  explicit PriceReader(const Entries& entries) : delimiter_(entries.delimiter) {
    for (const Entry& entry : entries.list) {
      const std::optional<Price> by_point = price_in(entry.price, '.');
      const std::optional<Price> by_comma = with_decimal_comma(entry.price);
      has_points_ |= by_point && !by_comma;
      has_commas_ |= by_comma && !by_point;
    }
  }

  [[nodiscard]] Price read(const Entry& entry, const std::string& path) const {
    const std::optional<Price> by_point = price_in(entry.price, '.');
    const std::optional<Price> by_comma = with_decimal_comma(entry.price);
    if (by_point && by_comma && by_point != by_comma) return takes_comma(entry.price) ? *by_comma : *by_point;
    if (by_point) return *by_point;
    if (by_comma) return *by_comma;
    throw UsageError("{}:{}: '{}' is not a price", path, entry.line, printable(entry.price.substr(0, 40)));
  }

 private:
  [[nodiscard]] std::optional<Price> with_decimal_comma(const std::string& cell) const {
    return delimiter_ == ',' ? std::nullopt : price_in(cell, ',');
  }

  [[nodiscard]] bool takes_comma(const std::string& cell) const {
    return (has_commas_ && !has_points_) || (delimiter_ == ';' && cell.find(',') != std::string::npos);
  }

  char delimiter_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

// NYSE:T is T, but TSX:T is another company.
std::optional<std::string> after_us_exchange(std::string_view symbol) {
  for (const std::string_view exchange :
       {"NASDAQ:", "NYSE:", "NYSEARCA:", "NYSEAMERICAN:", "AMEX:", "BATS:", "CBOE:"}) {
    if (symbol.starts_with(exchange)) return std::string(symbol.substr(exchange.size()));
  }
  return {};
}

}  // namespace

PriorCloses parse_prior_closes(std::string_view text, const std::string& path) {
  const Entries entries = entries_in(text, path);
  const PriceReader prices(entries);
  PriorCloses closes;
  for (const Entry& entry : entries.list) {
    const Price price = prices.read(entry, path);
    if (closes.try_emplace(entry.symbol, price).first->second != price) {
      throw UsageError("{}:{}: {} already has another price", path, entry.line, printable(entry.symbol.substr(0, 40)));
    }
  }
  for (const Entry& entry : entries.list) {
    if (const auto plain = after_us_exchange(entry.symbol)) closes.try_emplace(*plain, closes.at(entry.symbol));
  }
  if (closes.empty()) throw UsageError("{} lists no prices", path);
  return closes;
}

}  // namespace depthwall
