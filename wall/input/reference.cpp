#include "wall/input/reference.hpp"

#include <glib.h>

#include <algorithm>
#include <memory>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/market/spelling.hpp"
#include "wall/input/list_numbers.hpp"
#include "wall/input/list_rows.hpp"

namespace depthwall {
namespace {

struct Columns {
  std::size_t symbol;
  std::optional<std::size_t> sector;
  std::optional<std::size_t> market_value;
  std::optional<std::size_t> shares;
  std::size_t count;
};

Columns columns_under(const ListRow& heading, const std::string& path) {
  Columns columns{heading.symbol_column().value_or(0), heading.column_headed({"SECTOR", "GICSSECTOR"}),
                  heading.column_headed({"MARKETCAP", "MARKETCAPITALIZATION", "MARKETCAPITALISATION", "MARKETVALUE"}),
                  heading.column_headed({"SHARESOUTSTANDING", "SHARES"}), heading.cells.size()};
  if (!columns.sector && !columns.market_value && !columns.shares)
    throw UsageError("{}:{}: no column is headed Sector, Market Cap or Shares Outstanding", path, heading.line);
  if (columns.market_value) columns.shares.reset();  // The two could be in different units.
  return columns;
}

// Such as 2,500,000, $2.5M or 2.5e6. Between semicolons, a comma is the decimal mark where it can be.
double size_in(const ListRow& row, std::optional<std::size_t> column, const std::string& path) {
  if (!column) return 0;
  std::string_view cell = row.cell(*column);
  if (stands_for_no_number(cell)) return 0;
  const std::size_t suffix = std::string_view("KMBT").find(in_capitals(cell).back());
  const double unit = suffix == std::string_view::npos ? 1 : std::pow(1000, suffix + 1);
  if (unit != 1) cell.remove_suffix(1);
  const bool has_commas = row.delimiter == ';' && (unit == 1 || cell.find('.') == std::string_view::npos);
  std::optional<double> size = number_in(cell, has_commas ? ',' : '.');
  if (!size) size = number_in(cell, has_commas ? '.' : ',');
  if (!size || *size * unit > 1e18)
    throw UsageError("{}:{}: '{}' is not a company's size", path, row.line, printable(row.cell(*column).substr(0, 40)));
  return *size * unit;
}

// The wall's type has no accents.
std::string in_ascii(std::string_view text) {
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(std::string(text).c_str(), -1), g_free);
  return std::unique_ptr<char, decltype(&g_free)>(g_str_to_ascii(valid.get(), "C"), g_free).get();
}

}  // namespace

Reference parse_reference(std::string_view text, const std::string& path) {
  const std::vector<ListRow> rows =
      read_list(text, path, [](const ListRow& row) { return row.symbol_column().has_value(); });
  std::optional<Columns> columns;  // Rows above a heading are its title.
  Reference listed;
  std::map<std::string, std::string> sectors;  // As each is first written.
  for (const ListRow& row : rows) {
    if (row.is_heading) columns = columns_under(row, path);
    if (row.is_heading || !columns) continue;
    if (row.width() > columns->count)
      throw UsageError("{}:{}: this row has more cells than its heading; put what has commas in quotes", path,
                       row.line);
    const std::string symbol = in_capitals(row.cell(columns->symbol));
    if (symbol.empty() || (symbol == "TOTAL" && &row == &rows.back())) continue;
    const std::string written = in_ascii(columns->sector ? row.cell(*columns->sector) : "");
    const std::string& sector = sectors.try_emplace(in_capitals(written), written).first->second;
    const Company company{stands_for_no_number(sector) ? "" : sector, size_in(row, columns->market_value, path),
                          size_in(row, columns->shares, path)};
    if (listed.try_emplace(symbol, company).first->second != company)
      throw UsageError("{}:{}: {} already has another sector or size", path, row.line, printable(symbol.substr(0, 40)));
  }
  if (listed.empty())
    throw UsageError("{} lists no companies; head its columns Symbol, and Sector or Market Cap", path);
  Reference reference = listed;
  for (const auto& [symbol, company] : listed)
    reference.try_emplace(common_spelling(after_us_exchange(symbol).value_or(symbol)), company);
  return reference;
}

}  // namespace depthwall
