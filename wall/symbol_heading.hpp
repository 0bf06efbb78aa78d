// How spreadsheets and sites head a column of symbols.
#pragma once

#include "wall/delimited_text.hpp"

namespace depthwall {

// Past the last cell when none is such a heading.
std::size_t symbol_column(const TextRow& row);
bool heads_symbols(const TextRow& row);

}  // namespace depthwall
