// Rows and cells of CSV and its relatives, with the lines that they came from.
#pragma once

#include <string>
#include <vector>

namespace depthwall {

struct TextRow {
  std::size_t line;
  std::vector<std::string> cells;
};

// Cells lose their quotes and outer spaces. A cell that starts with '#' is a comment and comes back empty; a line that
// starts with "# " is one as a whole. Rows with nothing in them are left out. Throws UsageError for an unclosed quote.
std::vector<TextRow> split_rows(std::string_view text, std::string_view delimiters, const std::string& path);

}  // namespace depthwall
