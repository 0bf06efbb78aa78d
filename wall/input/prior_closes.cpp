#include "wall/input/prior_closes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "wall/input/list_numbers.hpp"
#include "wall/input/list_rows.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kWarningsMax = 10;

struct Columns {
  std::size_t symbol = 0;
  std::size_t price = 1;
  std::size_t count = 2;
};

struct Close {
  std::size_t line;
  std::string symbol;
  std::string written;
  Price price = 0;
  char decimal_mark = 0;  // By which it was read; zero when that makes no difference.
  bool has_two_readings = false;
  char delimiter = 0;
};

Columns columns_under(const ListRow& heading, const std::string& path) {
  for (const std::string name :
       {"PRIORCLOSE", "PREVIOUSCLOSE", "PREVCLOSE", "CLOSE", "CLOSELAST", "LASTSALE", "LAST", "PRICE"}) {
    if (const auto price = heading.column_headed({name}))
      return {heading.symbol_column().value_or(0), *price, heading.cells.size()};
  }
  throw UsageError("{}:{}: no column is headed Close or Prior Close", path, heading.line);
}

// Finer digits than millionths in such a file are the noise of floating point.
std::optional<Price> price_in(std::string_view cell, char decimal_mark) {
  const std::optional<double> dollars = number_in(cell, decimal_mark);
  if (!dollars || *dollars * kDollar > static_cast<double>(kPriceMax)) return {};
  return from_millionths(std::llround(*dollars * kMillionthsInDollar));
}

// Of the two readings of 1.234 or 1,234, a point is the decimal mark, and so is a comma between semicolons.
Close close_in(const ListRow& row, const Columns& columns, const std::string& path) {
  Close close{row.line, in_capitals(row.cell(columns.symbol)), std::string(row.cell(columns.price))};
  const std::optional<Price> by_point = price_in(close.written, '.');
  const std::optional<Price> by_comma = row.delimiter == ',' ? std::nullopt : price_in(close.written, ',');
  if (!by_point && !by_comma)
    throw UsageError("{}:{}: '{}' is not a price", path, row.line, printable(close.written.substr(0, 40)));
  const bool takes_comma =
      by_comma && (!by_point || (row.delimiter == ';' && close.written.find(',') != std::string::npos));
  close.price = (takes_comma ? by_comma : by_point).value_or(0);
  if (by_point != by_comma) close.decimal_mark = takes_comma ? ',' : '.';
  close.has_two_readings = by_point && by_comma && by_point != by_comma;
  close.delimiter = row.delimiter;
  return close;
}

// Another row never changes a reading, but it can show that the reading is not to be trusted.
void check_readings(const std::vector<Close>& closes, char mark, const std::string& path) {
  const auto unsure =
      std::ranges::find_if(closes, [&](const Close& one) { return one.decimal_mark == mark && one.has_two_readings; });
  if (unsure == closes.end()) return;
  const auto other = std::ranges::find(closes, mark == '.' ? ',' : '.', &Close::decimal_mark);
  constexpr std::string_view kAdvice = "write it with no thousands mark, and with two or four decimals";
  if (other != closes.end()) {
    throw UsageError("{}:{}: '{}' is ambiguous beside '{}' on line {}; {}", path, unsure->line, unsure->written,
                     other->written.substr(0, 40), other->line, kAdvice);
  }
  if (std::ranges::any_of(closes, [&](const Close& one) { return one.decimal_mark == mark && !one.has_two_readings; }))
    return;
  // Spreadsheets write semicolons where a point parts thousands.
  if (mark == '.' && unsure->delimiter == ';')
    throw UsageError("{}:{}: '{}' is ambiguous between semicolons; {}", path, unsure->line, unsure->written, kAdvice);
  log_warning("{}:{}: '{}' is read as {}; if that is wrong, {}", path, unsure->line, unsure->written,
              format_price(unsure->price), kAdvice);
}

std::vector<Close> closes_in(const std::vector<ListRow>& rows, const std::string& path) {
  std::optional<Columns> columns;  // Rows above a heading are its title.
  if (std::ranges::none_of(rows, &ListRow::is_heading)) columns = Columns{};
  std::vector<Close> closes;
  std::size_t unpriced = 0;
  for (const ListRow& row : rows) {
    if (row.is_heading) columns = columns_under(row, path);
    if (row.is_heading || !columns) continue;
    if (row.width() > columns->count) {
      throw UsageError(
          "{}:{}: this row has more cells than {}; put a price with commas in quotes, and head the columns Symbol and "
          "Close",
          path, row.line, columns->count);
    }
    const std::string_view symbol = row.cell(columns->symbol);
    if (symbol.empty() || (symbol == "Total" && &row == &rows.back())) continue;
    if (!stands_for_no_number(row.cell(columns->price))) {
      closes.push_back(close_in(row, *columns, path));
    } else if (++unpriced <= kWarningsMax) {
      log_warning("{}:{}: {} has no price, and is passed over", path, row.line, printable(symbol.substr(0, 40)));
    }
  }
  if (unpriced > kWarningsMax) log_warning("{}: {} more rows have no price", path, unpriced - kWarningsMax);
  for (const char mark : {'.', ','}) check_readings(closes, mark, path);
  return closes;
}

}  // namespace

PriorCloses parse_prior_closes(std::string_view text, const std::string& path) {
  const std::vector<Close> listed =
      closes_in(read_list(text, path, [](const ListRow& row) { return row.symbol_column().has_value(); }), path);
  PriorCloses closes;
  for (const Close& close : listed) {
    if (closes.try_emplace(close.symbol, close.price).first->second != close.price)
      throw UsageError("{}:{}: {} already has another price", path, close.line, printable(close.symbol.substr(0, 40)));
  }
  for (const Close& close : listed) {
    if (const auto plain = after_us_exchange(close.symbol)) closes.try_emplace(*plain, close.price);
  }
  if (closes.empty())
    throw UsageError("{} lists no prices; write SYMBOL,PRICE on each line, or head two columns Symbol and Close", path);
  return closes;
}

}  // namespace depthwall
