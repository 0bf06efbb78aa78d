#include "wall/symbol_map.hpp"

#include <algorithm>
#include <optional>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/link/frame.hpp"
#include "common/service/text_file.hpp"
#include "wall/delimited_text.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kAdvice = "write a venue or *, its symbol, and the name to use";

using Columns = std::array<std::size_t, 3>;
constexpr Columns kUsualColumns{0, 1, 2};

std::size_t column_headed(const TextRow& row, std::string_view heading) {
  return std::ranges::find(row.cells, heading, in_capitals) - row.cells.begin();
}

Columns columns_in(const TextRow& row) {
  return {column_headed(row, "VENUE"), column_headed(row, "SYMBOL"), column_headed(row, "NAME")};
}

bool is_heading(const TextRow& row) { return std::ranges::max(columns_in(row)) < row.cells.size(); }

// Excel's delimiter hint, with a note after it.
bool is_hint(const TextRow& row) { return in_capitals(row.cell(0)) == "SEP="; }

bool is_symbol(std::string_view text) {
  return !text.empty() && text.size() <= sizeof(Name) && printable(text) == text;
}

struct Override {
  std::string venue;
  std::string symbol;
  std::string name;

  [[nodiscard]] bool is_valid() const {
    return (venue == "*" || is_venue_name(venue)) && is_symbol(symbol) && is_symbol(name);
  }
};

Override override_in(const TextRow& row, const Columns& columns) {
  return {std::string(row.cell(columns[0])), std::string(row.cell(columns[1])), std::string(row.cell(columns[2]))};
}

void add_override(const TextRow& row, const Columns& columns, Spelling& spelling, const std::string& path) {
  const Override entry = override_in(row, columns);
  if (!entry.is_valid()) throw UsageError("{}:{}: {}, each of up to 16 plain characters", path, row.line, kAdvice);
  const auto& [venue, symbol, name] = entry;
  if (spelling.overrides.try_emplace(Spelling::key_of(venue, symbol), name).first->second != name) {
    throw UsageError("{}:{}: {} on {} already has another name", path, row.line, symbol, venue);
  }
}

// Rows pasted from elsewhere may not have the heading's delimiter.
void allow_mixed_delimiters(TextTable& table, std::string_view text, const std::string& path) {
  const Columns columns = columns_in(table.heading());
  if (std::ranges::all_of(table.body(), [&](const TextRow& row) { return override_in(row, columns).is_valid(); }))
    return;
  std::vector<TextRow> rows = split_rows(text, ",;\t", path);
  if (rows.size() > table.title_rows && is_heading(rows[table.title_rows])) table.rows = std::move(rows);
}

}  // namespace

Spelling read_symbol_map(const std::string& path) {
  const std::string text = read_text_file(path, "--symbol-map");
  Spelling spelling;
  if (std::optional<TextTable> table = find_table(text, is_heading, path)) {
    allow_mixed_delimiters(*table, text, path);
    const Columns columns = columns_in(table->heading());
    for (const TextRow& row : std::span(table->rows).first(table->title_rows)) {
      if (row.width() < columns.size() || is_hint(row)) continue;
      if (columns != kUsualColumns)
        throw UsageError("{}:{}: this row stands above the headings; move it below them", path, row.line);
      add_override(row, columns, spelling, path);
    }
    for (const TextRow& row : table->body()) {
      const bool repeats_heading = is_heading(row) && columns_in(row) == columns;
      if (!repeats_heading && !is_hint(row)) add_override(row, columns, spelling, path);
    }
    return spelling;
  }
  for (const TextRow& row : split_rows(text, ",;\t", path)) {
    if (is_hint(row)) continue;
    if (in_capitals(row.cell(0)) == "VENUE")
      throw UsageError("{}:{}: head the columns venue, symbol and name", path, row.line);
    if (row.width() != 3) throw UsageError("{}:{}: {}", path, row.line, kAdvice);
    add_override(row, kUsualColumns, spelling, path);
  }
  return spelling;
}

}  // namespace depthwall
