#include "wall/symbol_heading.hpp"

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

}  // namespace depthwall
