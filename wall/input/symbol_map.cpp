#include "wall/input/symbol_map.hpp"

#include <algorithm>
#include <array>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/market/frame.hpp"
#include "common/service/log.hpp"
#include "wall/input/list_rows.hpp"

namespace depthwall {
namespace {

using Columns = std::array<std::size_t, 3>;  // Of the venue, its symbol and the name.
constexpr Columns kUsualColumns{0, 1, 2};

Columns columns_under(const ListRow& row) {
  const auto headed = [&](std::string_view name) { return row.column_headed({name}).value_or(SIZE_MAX); };
  return {headed("VENUE"), headed("SYMBOL"), headed("NAME")};
}

bool is_heading(const ListRow& row) { return std::ranges::max(columns_under(row)) != SIZE_MAX; }

bool is_override(const ListRow& row, const Columns& columns) {
  const auto is_symbol = [](std::string_view text) {
    return !text.empty() && text != "*" && text.size() <= sizeof(Name) && printable(text) == text;
  };
  const std::string venue(row.cell(columns[0]));
  return (venue == "*" || is_venue_name(venue)) && is_symbol(row.cell(columns[1])) && is_symbol(row.cell(columns[2]));
}

void add_override(const ListRow& written, const Columns& columns, bool is_headed, Spelling& spelling,
                  const std::string& path) {
  // Rows pasted from elsewhere may not have the heading's delimiter.
  const ListRow row = is_override(written, columns) ? written : written.parted_at_every_delimiter();
  if (!is_override(row, columns) || (!is_headed && row.width() != columns.size())) {
    throw UsageError("{}:{}: write a venue or *, its symbol, and the name to use, each of up to 32 plain characters",
                     path, row.line);
  }
  const std::string venue = in_capitals(row.cell(columns[0]));
  const std::string symbol(row.cell(columns[1]));
  const std::string_view name = row.cell(columns[2]);
  if (spelling.overrides.try_emplace(Spelling::key_of(venue, symbol), name).first->second != name)
    throw UsageError("{}:{}: {} on {} already has another name", path, row.line, symbol, venue);
  if (venue != "*") spelling.first_mentions.try_emplace(venue, fmt::format("{}:{}", path, row.line));
}

}  // namespace

Spelling parse_symbol_map(std::string_view text, const std::string& path) {
  const std::vector<ListRow> rows = read_list(text, path, is_heading);
  const auto heading = std::ranges::find_if(rows, &ListRow::is_heading);
  const bool is_headed = heading != rows.end();
  Columns columns = is_headed ? columns_under(*heading) : kUsualColumns;
  Spelling spelling;
  for (const ListRow& row : rows) {
    const bool is_above_heading = is_headed && row.line < heading->line;
    if (row.is_heading) columns = columns_under(row);
    if (row.is_heading || (is_above_heading && row.width() < columns.size())) continue;
    if (is_above_heading && columns != kUsualColumns)
      throw UsageError("{}:{}: this row stands above the headings; move it below them", path, row.line);
    if (!is_headed && &row == rows.data() &&
        (row.symbol_column() || row.column_headed({"VENUE", "EXCHANGE", "MARKET"})))
      throw UsageError("{}:{}: head the columns venue, symbol and name", path, row.line);
    add_override(row, columns, is_headed, spelling, path);
  }
  if (spelling.overrides.empty()) log_warning("{} renames no symbols", path);
  return spelling;
}

}  // namespace depthwall
