#include "wall/watchlist.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "wall/symbol_heading.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kAdvice = "put one on each line, or head their column Symbol";

struct Entry {
  std::size_t line;
  std::string text;
};

// Charting sites write NASDAQ:AAPL and ###Section, and chat rooms $AAPL. Empty for a section or a comment.
std::string undecorated(std::string_view cell) {
  if (cell.starts_with('#')) return "";
  cell = cell.substr(0, cell.find(" #"));
  cell = cell.substr(0, cell.find_last_not_of(' ') + 1);
  cell.remove_prefix(cell.rfind(':') + 1);
  while (cell.starts_with(' ')) cell.remove_prefix(1);
  return std::string(cell.substr(cell.starts_with('$') ? 1 : 0));
}

// A name has mixed case or spaces, and a figure has digits.
bool could_both_be_symbols(const std::string& first, const std::string& second) {
  const auto are_of = [&](std::string_view letters) {
    return (first + second).find_first_not_of(letters) == std::string::npos;
  };
  return !first.empty() && second.find_first_not_of(".-/") != std::string::npos &&
         (are_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ.-/") || are_of("abcdefghijklmnopqrstuvwxyz.-/"));
}

// A comment runs to the end of its line, past any commas.
void drop_trailing_comment(std::vector<std::string>& cells) {
  const auto last = std::ranges::find_if(cells, [](const std::string& cell) {
    return !cell.starts_with("###") && (cell.starts_with('#') || cell.find(" #") != std::string::npos);
  });
  if (last != cells.end()) cells.erase(last + 1, cells.end());
}

// Each later heading begins another table.
std::vector<Entry> entries_under_heading(const TextTable& table) {
  std::size_t column = symbol_column(table.heading());
  std::vector<Entry> entries;
  for (const TextRow& row : table.body()) {
    if (heads_symbols(row)) {
      column = symbol_column(row);
    } else {
      entries.push_back({row.line, std::string(row.cell(column))});
    }
  }
  return entries;
}

std::vector<Entry> entries_without_heading(std::vector<TextRow> rows, const std::string& path) {
  std::size_t column = SIZE_MAX;  // The first that holds anything.
  for (auto& [line, cells] : rows) {
    drop_trailing_comment(cells);
    column = std::min<std::size_t>(column, std::ranges::find_if_not(cells, &std::string::empty) - cells.begin());
  }
  std::vector<Entry> entries;
  for (auto& [line, cells] : rows) {
    if (rows.size() > 1) {
      cells.resize(column + 2);
      if (could_both_be_symbols(undecorated(cells[column]), undecorated(cells[column + 1]))) {
        throw UsageError("{}:{}: '{}' may or may not be a symbol; {}", path, line, printable(cells[column + 1]),
                         kAdvice);
      }
      cells.pop_back();
    }
    for (const std::string& cell : cells) entries.push_back({line, cell});
  }
  return entries;
}

std::vector<Entry> entries_in(std::string_view text, const std::string& path) {
  if (const std::optional<TextTable> table = find_table(text, heads_symbols, path))
    return entries_under_heading(*table);
  return entries_without_heading(split_rows(text, kDelimiters, path), path);
}

}  // namespace

std::vector<std::string> parse_watchlist(std::string_view text, const std::string& path) {
  std::vector<std::string> symbols;
  std::set<std::string> seen;
  for (const Entry& entry : entries_in(text, path)) {
    std::string symbol = in_capitals(undecorated(entry.text));
    if (symbol.empty()) continue;
    if (symbol.size() > Name().size() || printable(symbol) != symbol) {
      throw UsageError("{}:{}: '{}' is not a symbol; {}", path, entry.line, printable(entry.text.substr(0, 40)),
                       kAdvice);
    }
    if (seen.insert(symbol).second) symbols.push_back(std::move(symbol));
  }
  if (symbols.empty()) throw UsageError("{} lists no symbols; put one on each line", path);
  return symbols;
}

}  // namespace depthwall
