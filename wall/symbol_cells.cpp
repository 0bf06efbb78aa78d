#include "wall/symbol_cells.hpp"

#include <algorithm>
#include <array>

#include "common/core/text.hpp"

namespace depthwall {
namespace {

bool is_symbol_heading(const std::string& cell) {
  constexpr std::array<std::string_view, 7> kHeadings{"SYMBOL",       "SYMBOLS",       "TICKER",      "TICKERS",
                                                      "STOCK SYMBOL", "TICKER SYMBOL", "STOCK TICKER"};
  return std::ranges::find(kHeadings, in_capitals(cell)) != kHeadings.end();
}

}  // namespace

std::size_t symbol_column(const TextRow& row) {
  return std::ranges::find_if(row.cells, is_symbol_heading) - row.cells.begin();
}

bool heads_symbols(const TextRow& row) { return symbol_column(row) < row.cells.size(); }

std::string undecorated(std::string_view cell) {
  if (cell.starts_with('#')) return "";
  cell = cell.substr(0, cell.find(" #"));
  cell = cell.substr(0, cell.find_last_not_of(' ') + 1);
  cell.remove_prefix(cell.rfind(':') + 1);
  while (cell.starts_with(' ')) cell.remove_prefix(1);
  return std::string(cell.substr(cell.starts_with('$') ? 1 : 0));
}

}  // namespace depthwall
