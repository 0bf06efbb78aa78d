#include "wall/input/list_rows.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";

bool is_delimiter(char letter) { return kDelimiters.find(letter) != std::string_view::npos; }

std::string_view trimmed(std::string_view text, std::string_view spaces = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

// Web pages and spreadsheets write no-break spaces: two in UTF-8, and that of the Windows code pages.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::array<std::string_view, 3> kSpaces{"\xC2\xA0", "\xE2\x80\xAF", "\xA0"};
  std::string plain;
  while (!text.empty()) {
    const auto* space = std::ranges::find_if(kSpaces, [&](std::string_view one) { return text.starts_with(one); });
    plain += space == kSpaces.end() ? text.front() : ' ';
    text.remove_prefix(space == kSpaces.end() ? 1 : space->size());
  }
  return plain;
}

// The row with which `text` begins. It has no cells if a quote is left open.
ListRow first_row(std::string_view text, std::size_t line, char delimiter) {
  struct Progress {
    std::vector<std::string> cells;
    bool is_whole = false;
  } progress;
  const auto on_cell = [](void* cell, std::size_t size, void* state) {
    static_cast<Progress*>(state)->cells.emplace_back(trimmed(with_plain_spaces({static_cast<char*>(cell), size})));
  };
  const auto on_row = [](int /*ending*/, void* state) { static_cast<Progress*>(state)->is_whole = true; };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, delimiter);
  std::size_t taken = 0;
  while (!progress.is_whole && taken < text.size() && csv_error(&parser) == CSV_SUCCESS) {
    const std::string_view part = first_line(text.substr(taken));
    taken += csv_parse(&parser, part.data(), part.size(), on_cell, on_row, &progress);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);  // A stray quote must not swallow the rows below it.
  }
  if (csv_error(&parser) == CSV_SUCCESS) csv_fini(&parser, on_cell, on_row, &progress);
  if (csv_error(&parser) != CSV_SUCCESS) progress.cells.clear();
  csv_free(&parser);
  return {line, text.substr(0, taken), delimiter, std::move(progress.cells)};
}

char first_delimiter(std::string_view line) {
  const std::size_t at =
      line.find_first_of(kDelimiters, trimmed(line, " ").starts_with('"') ? line.find('"', line.find('"') + 1) : 0);
  return at == std::string_view::npos ? ',' : line[at];
}

// `#` alone heads a column of numbers, `###` begins a charting site's section, and SEP= is also a symbol.
bool holds_no_row(std::string_view line) {
  line = trimmed(line, " \r\n");
  if (line.starts_with('#'))
    return !line.starts_with("###") && !is_formula_error(line) && (line.size() == 1 || !is_delimiter(line[1]));
  const std::string_view bare = trimmed(line, ",;\t|\" ");
  return trimmed(line).empty() || line.starts_with("```") || bare.starts_with("sep=") || in_capitals(bare) == "SEP=";
}

}  // namespace

bool is_formula_error(std::string_view text) {
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  return text.starts_with("#N/A") ||
         (text.starts_with('#') && end < text.size() && (text[end] == '!' || text[end] == '?'));
}

std::optional<std::string> after_us_exchange(std::string_view symbol) {
  for (const std::string_view exchange :
       {"NASDAQ:", "NYSE:", "NYSEARCA:", "NYSEAMERICAN:", "AMEX:", "BATS:", "CBOE:"}) {
    if (symbol.starts_with(exchange)) return std::string(symbol.substr(exchange.size()));
  }
  return {};
}

std::string_view ListRow::cell(std::size_t column) const {
  return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

std::size_t ListRow::width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

std::optional<std::size_t> ListRow::column_headed(std::initializer_list<std::string_view> names) const {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    std::string letters = in_capitals(cells[column]);
    std::erase_if(letters, [](char letter) { return (letter < 'A' || letter > 'Z') && letter != '#'; });
    if (std::ranges::find(names, letters) != names.end()) return column;
  }
  return {};
}

std::optional<std::size_t> ListRow::symbol_column() const {
  return column_headed({"SYMBOL", "SYMBOLS", "TICKER", "TICKERS", "STOCKSYMBOL", "TICKERSYMBOL", "STOCKTICKER"});
}

ListRow ListRow::parted_at_every_delimiter() const {
  std::string commas(text);
  std::ranges::replace_if(commas, is_delimiter, ',');
  const std::vector<std::string> parts = first_row(commas, line, ',').cells;
  return {line, text, delimiter, parts.empty() ? cells : parts};
}

std::vector<ListRow> read_list(std::string_view text, const std::string& path, bool (*is_heading)(const ListRow&)) {
  std::vector<ListRow> rows;
  std::optional<char> headings_delimiter;
  for (std::size_t line = 1; !text.empty();) {
    std::string_view taken = first_line(text);
    if (!holds_no_row(taken)) {
      ListRow row = first_row(text, line, headings_delimiter.value_or(first_delimiter(taken)));
      if (row.cells.empty()) throw UsageError("{}:{}: a quote is never closed at the end of its cell", path, line);
      taken = row.text;
      row.is_heading = is_heading(row);
      // A heading's first cell may hold another delimiter.
      for (const char other : headings_delimiter ? "" : kDelimiters) {
        if (row.is_heading || other == row.delimiter || taken.find(other) == std::string_view::npos) continue;
        if (ListRow parted = first_row(taken, line, other); is_heading(parted))
          (row = std::move(parted)).is_heading = true;
      }
      if (row.is_heading && row.cells.size() > 1) headings_delimiter = row.delimiter;
      if (row.width() > 0) rows.push_back(std::move(row));
    }
    line += std::ranges::count(taken, '\n');
    text.remove_prefix(taken.size());
  }
  return rows;
}

}  // namespace depthwall
