#include "wall/input/watchlist.hpp"

#include <algorithm>
#include <set>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "wall/input/list_rows.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kAdvice = "put one on each line, or head their column Symbol";
constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ.-/";
constexpr std::string_view kSmallLetters = "abcdefghijklmnopqrstuvwxyz.-/";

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
         (are_of(kCapitals) || are_of(kSmallLetters));
}

// `My list` is a title, but `Brk b` has a suffix that the exchanges use.
bool is_title(const std::string& text) {
  const std::string capitals = in_capitals(text);
  return text.find(' ') != std::string::npos && text != capitals && text.front() == capitals.front() &&
         common_spelling(capitals) == capitals;
}

// A comment runs to the end of its line, past any commas.
void drop_trailing_comment(std::vector<std::string>& cells) {
  const auto last = std::ranges::find_if(cells, [](const std::string& cell) {
    return !cell.starts_with("###") && (cell.starts_with('#') || cell.find(" #") != std::string::npos);
  });
  if (last != cells.end()) cells.erase(last + 1, cells.end());
}

// Each heading begins another table.
std::vector<Entry> entries_under_headings(const std::vector<ListRow>& rows) {
  std::optional<std::size_t> column;
  std::vector<Entry> entries;
  for (const ListRow& row : rows) {
    if (row.is_heading) column = row.symbol_column();
    if (column && !row.is_heading) entries.push_back({row.line, std::string(row.cell(*column))});
  }
  return entries;
}

std::vector<Entry> entries_without_heading(std::vector<ListRow> rows, const std::string& path) {
  std::size_t column = SIZE_MAX;  // The first that holds anything.
  for (ListRow& row : rows) {
    row = row.parted_at_every_delimiter();
    drop_trailing_comment(row.cells);
    column =
        std::min<std::size_t>(column, std::ranges::find_if_not(row.cells, &std::string::empty) - row.cells.begin());
  }
  std::vector<Entry> entries;
  for (const ListRow& row : rows) {
    if (rows.size() == 1) {
      for (const std::string& cell : row.cells) entries.push_back({row.line, cell});
    } else if (could_both_be_symbols(undecorated(row.cell(column)), undecorated(row.cell(column + 1)))) {
      throw UsageError("{}:{}: '{}' may or may not be a symbol; {}", path, row.line, printable(row.cell(column + 1)),
                       kAdvice);
    } else {
      entries.push_back({row.line, std::string(row.cell(column))});
    }
  }
  return entries;
}

}  // namespace

std::vector<std::string> parse_watchlist(std::string_view text, const std::string& path) {
  const std::vector<ListRow> rows =
      read_list(text, path, [](const ListRow& row) { return row.symbol_column().has_value(); });
  const bool has_heading = std::ranges::any_of(rows, &ListRow::is_heading);
  std::vector<std::string> symbols;
  std::set<std::string> seen;
  for (const Entry& entry : has_heading ? entries_under_headings(rows) : entries_without_heading(rows, path)) {
    const std::string symbol = undecorated(entry.text);
    const bool is_a_companys_name = symbol.size() > 16 && in_capitals(symbol) != symbol;
    if (is_a_companys_name || symbol.size() > Name().size() || printable(symbol) != symbol) {
      throw UsageError("{}:{}: '{}' is not a symbol; {}", path, entry.line, printable(entry.text.substr(0, 40)),
                       kAdvice);
    }
    if (is_title(symbol) || (symbol == "Total" && entry.line == rows.back().line)) {
      log_warning("{}:{}: '{}' is not a symbol, and is passed over", path, entry.line, symbol);
    } else if (!symbol.empty() && seen.insert(in_capitals(symbol)).second) {
      symbols.push_back(in_capitals(symbol));
    }
  }
  if (symbols.empty()) throw UsageError("{} lists no symbols; put one on each line", path);
  return symbols;
}

}  // namespace depthwall
