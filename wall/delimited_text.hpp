// Rows and cells of CSV and its relatives, with the lines that they came from.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace depthwall {

inline constexpr std::string_view kDelimiters = ",;\t|";

struct TextRow {
  std::size_t line;
  std::vector<std::string> cells;

  [[nodiscard]] std::string_view cell(std::size_t column) const;  // Empty past the last.
  [[nodiscard]] std::size_t width() const;                        // Without the empty cells at its end.
};

// Cells lose their quotes and outer spaces. Empty rows are left out, and so are Excel's `sep=;` and lines that start
// with '#', unless that is a column's whole heading or the "###" of a section. Throws UsageError for an unclosed quote.
std::vector<TextRow> split_rows(std::string_view text, std::string_view delimiters, const std::string& path);

struct TextTable {
  char delimiter;
  std::vector<TextRow> rows;
  std::size_t title_rows;  // Above the heading.

  [[nodiscard]] const TextRow& heading() const { return rows[title_rows]; }
  [[nodiscard]] std::span<const TextRow> body() const { return std::span(rows).subspan(title_rows + 1); }
};

// Split by the first of kDelimiters that yields a heading, so that the others may stand unquoted in its cells.
std::optional<TextTable> find_table(std::string_view text, bool (*is_heading)(const TextRow&), const std::string& path);

}  // namespace depthwall
