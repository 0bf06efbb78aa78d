#include "wall/watchlist.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/log.hpp"
#include "common/service/text_file.hpp"
#include "wall/delimited_text.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";

struct Entry {
  std::size_t line;
  std::string text;
};

bool is_heading(const std::string& cell) {
  constexpr std::array<std::string_view, 7> kHeadings{"SYMBOL",       "SYMBOLS",       "TICKER",      "TICKERS",
                                                      "STOCK SYMBOL", "TICKER SYMBOL", "STOCK TICKER"};
  return std::ranges::find(kHeadings, in_capitals(cell)) != kHeadings.end();
}

bool looks_like_symbol(const std::string& cell) {
  return !cell.empty() && std::ranges::all_of(cell, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

// Whatever stands above the heading is a title.
std::optional<std::vector<Entry>> entries_under_heading(const std::vector<TextRow>& rows) {
  std::optional<std::size_t> column;
  std::vector<Entry> entries;
  for (const auto& [line, cells] : rows) {
    if (const auto heading = std::ranges::find_if(cells, is_heading); heading != cells.end()) {
      column = heading - cells.begin();
    } else if (column) {
      entries.push_back({line, *column < cells.size() ? cells[*column] : ""});
    }
  }
  return column ? std::optional(entries) : std::nullopt;
}

std::vector<Entry> entries_in(std::string_view text, const std::string& path) {
  for (const char& delimiter : kDelimiters) {
    if (auto entries = entries_under_heading(split_rows(text, {&delimiter, 1}, path))) return *entries;
  }
  std::vector<TextRow> rows = split_rows(text, kDelimiters, path);
  std::vector<Entry> entries;
  for (auto& [line, cells] : rows) {
    std::erase(cells, "");
    if (rows.size() > 1 && cells.size() > 1 && looks_like_symbol(cells[1])) {
      throw UsageError("{}:{}: '{}' may or may not be a symbol; put one on each line, or head their column Symbol",
                       path, line, cells[1]);
    }
    if (rows.size() > 1) cells.resize(1);
    for (const std::string& cell : cells) entries.push_back({line, cell});
  }
  return entries;
}

// Charting sites write NASDAQ:AAPL, and chat rooms $AAPL.
std::string symbol_in(const Entry& entry, const std::string& path) {
  std::string symbol = in_capitals(entry.text.substr(entry.text.rfind(':') + 1));
  if (symbol.starts_with('$')) symbol.erase(0, 1);
  if (symbol.empty() || symbol.size() > Name().size() || printable(symbol) != symbol) {
    throw UsageError("{}:{}: '{}' is not a symbol; put one on each line, or head their column Symbol", path, entry.line,
                     printable(entry.text.substr(0, 40)));
  }
  return symbol;
}

std::vector<std::string> read_watchlist(const std::string& path) {
  return parse_watchlist(read_text_file(path, "--watchlist"), path);
}

}  // namespace

std::vector<std::string> parse_watchlist(std::string_view text, const std::string& path) {
  std::vector<std::string> symbols;
  std::set<std::string> seen;
  for (const Entry& entry : entries_in(text, path)) {
    if (entry.text.empty()) continue;
    std::string symbol = symbol_in(entry, path);
    if (seen.insert(symbol).second) symbols.push_back(std::move(symbol));
  }
  if (symbols.empty()) throw UsageError("{} lists no symbols; put one on each line", path);
  return symbols;
}

Watchlist::Watchlist(std::string path) : path_(std::move(path)), symbols_(read_watchlist(path_)) {
  if (!std::filesystem::is_regular_file(path_)) reload_at_ = kNever;  // A pipe can be read only once.
}

bool Watchlist::reload(Nanos now) {
  if (now < reload_at_) return false;
  reload_at_ = now + kSecond / 2;
  try {
    const std::vector<std::string> before = std::exchange(symbols_, read_watchlist(path_));
    logged_mistake_.clear();
    if (symbols_ == before) return false;
    log_info("{} now lists {} symbols", path_, symbols_.size());
    return true;
  } catch (const UsageError& error) {
    if (std::exchange(logged_mistake_, error.what()) != error.what()) {
      log_warning("keeping the last watchlist: {}", error.what());
    }
    return false;
  }
}

}  // namespace depthwall
