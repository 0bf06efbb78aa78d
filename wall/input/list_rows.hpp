// The rows of a list that a person or a spreadsheet wrote: CSV, or the same with semicolons, tabs or bars.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace depthwall {

struct ListRow {
  std::size_t line;
  std::string_view text;           // As written. It points into the list's text.
  char delimiter;                  // That of its heading; without one, the first in the row.
  std::vector<std::string> cells;  // Without quotes and outer spaces.
  bool is_heading = false;

  [[nodiscard]] std::string_view cell(std::size_t column) const;  // Empty past the last.
  [[nodiscard]] std::size_t width() const;                        // Without the empty cells at its end.

  // The first cell whose letters, in capitals, are one of these.
  [[nodiscard]] std::optional<std::size_t> column_headed(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::optional<std::size_t> symbol_column() const;

  // For a row in which every delimiter parts cells, as none can stand in a symbol.
  [[nodiscard]] ListRow parted_at_every_delimiter() const;
};

// Leaves out empty rows, `# comments`, code fences and Excel's `sep=;`. Throws UsageError for an unclosed quote.
std::vector<ListRow> read_list(std::string_view text, const std::string& path, bool (*is_heading)(const ListRow&));

// NYSE:T is T, but TSX:T is another company.
std::optional<std::string> after_us_exchange(std::string_view symbol);

// Such as #DIV/0! or #N/A.
bool is_formula_error(std::string_view text);

}  // namespace depthwall
