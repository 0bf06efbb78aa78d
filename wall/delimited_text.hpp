// Rows and cells of CSV and its relatives, with the lines that they came from.
#pragma once

#include <string>
#include <vector>

namespace depthwall {

struct TextRow {
  std::size_t line;
  std::vector<std::string> cells;
};

// Cells lose their quotes and outer spaces. Empty rows are left out, and so are lines that start with '#', unless that
// is a column's whole heading or the "###" of a section. Throws UsageError for an unclosed quote.
std::vector<TextRow> split_rows(std::string_view text, std::string_view delimiters, const std::string& path);

}  // namespace depthwall
