#include "wall/prior_closes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "wall/delimited_text.hpp"
#include "wall/watchlist.hpp"

namespace depthwall {
namespace {

struct Table {
  std::vector<TextRow> rows;
  char delimiter;
  std::size_t symbol_column = 0;
  std::size_t price_column = 1;
  std::size_t columns = 2;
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

Table read_table(std::string_view text, const std::string& path) {
  for (const char& delimiter : std::string_view("\t;|,")) {
    Table table{split_rows(text, {&delimiter, 1}, path), delimiter};
    for (auto row = table.rows.begin(); row != table.rows.end(); ++row) {
      const auto heading = std::ranges::find_if(row->cells, is_symbol_heading);
      if (heading == row->cells.end()) continue;
      table.symbol_column = heading - row->cells.begin();
      table.price_column = close_column(*row, path);
      table.columns = row->cells.size();
      table.rows.erase(table.rows.begin(), row + 1);
      return table;
    }
    if (!table.rows.empty() && table.rows[0].cells.size() == 2) return table;
  }
  throw UsageError("{} lists no prices; write SYMBOL,PRICE on each line, or head two columns Symbol and Close", path);
}

// Where semicolons part the cells, a last comma is the decimal mark. Elsewhere a comma must part thousands.
Price price_in(std::string cell, char delimiter) {
  if (cell.starts_with('$')) cell.erase(0, 1);
  if (const std::size_t mark = cell.find_last_of(".,");
      delimiter == ';' && mark != std::string::npos && cell[mark] == ',') {
    std::erase(cell, '.');
    cell[cell.rfind(',')] = '.';
  }
  for (std::size_t comma = 0; (comma = cell.rfind(',')) != std::string::npos; cell.erase(comma, 1)) {
    const std::size_t digits = std::min(cell.find('.'), cell.size()) - comma - 1;
    if (digits == 0 || digits % 3 != 0) return -1;
  }
  double dollars = -1;
  const char* end = cell.data() + cell.size();
  const bool whole = std::from_chars(cell.data(), end, dollars).ptr == end;
  return whole && dollars >= 0 && dollars * kDollar <= static_cast<double>(kPriceMax) ? std::llround(dollars * kDollar)
                                                                                      : -1;
}

}  // namespace

PriorCloses parse_prior_closes(std::string_view text, const std::string& path) {
  Table table = read_table(text, path);
  PriorCloses closes;
  for (auto& [line, cells] : table.rows) {
    while (cells.size() > table.columns && cells.back().empty()) cells.pop_back();
    if (cells.size() > table.columns)
      throw UsageError("{}:{}: this row has more cells than the first; put a price with commas in quotes", path, line);
    cells.resize(table.columns);
    const std::string symbol = in_capitals(cells[table.symbol_column]);
    const std::string& cell = cells[table.price_column];
    if (symbol.empty() || cell.empty() || in_capitals(cell) == "N/A" || cell == "#N/A") continue;
    const Price price = price_in(cell, table.delimiter);
    if (price < 0) throw UsageError("{}:{}: '{}' is not a price", path, line, printable(cell.substr(0, 40)));
    if (closes.try_emplace(symbol, price).first->second != price) {
      throw UsageError("{}:{}: {} already has another price", path, line, printable(symbol.substr(0, 40)));
    }
  }
  if (closes.empty()) throw UsageError("{} lists no prices", path);
  return closes;
}

}  // namespace depthwall
