#include "wall/input/prior_closes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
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

// What spreadsheets and data libraries write where they have no number.
bool stands_for_no_price(std::string_view cell) {
  constexpr std::array<std::string_view, 11> kWords{"",     "-",    "--",  "N/A",  "NA",      "NAN",
                                                    "NULL", "NONE", "INF", "-INF", "INFINITY"};
  return cell.starts_with('#') || std::ranges::find(kWords, in_capitals(cell)) != kWords.end();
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
  // Finer digits in such a file are the noise of floating point.
  return fits ? std::optional(from_millionths(std::llround(dollars * kMillionthsInDollar))) : std::nullopt;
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
    if (!stands_for_no_price(row.cell(columns->price))) {
      closes.push_back(close_in(row, *columns, path));
    } else if (++unpriced <= kWarningsMax) {
      log_warning("{}:{}: {} has no price, and is passed over", path, row.line, printable(symbol.substr(0, 40)));
    }
  }
  if (unpriced > kWarningsMax) log_warning("{}: {} more rows have no price", path, unpriced - kWarningsMax);
  for (const char mark : {'.', ','}) check_readings(closes, mark, path);
  return closes;
}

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
