// How spreadsheets and sites head a column of symbols, and write one in a cell.
#pragma once

#include "wall/delimited_text.hpp"

namespace depthwall {

// Past the last cell when none is such a heading.
std::size_t symbol_column(const TextRow& row);
bool heads_symbols(const TextRow& row);

// Charting sites write NASDAQ:AAPL and ###Section, and chat rooms $AAPL. Empty for a section or a comment.
std::string undecorated(std::string_view cell);

}  // namespace depthwall
