// Books as a table, CSV or JSON on standard output.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/core/records.hpp"

namespace depthwall::cli {

struct PrintedBook {
  std::string note;    // The table shows it beside the symbol.
  std::string footer;  // And these lines below it.
  std::array<std::vector<Level>, 2> sides;

  // Sums by price, for a symbol that comes in several parts.
  void merge(Side side, std::span<const Level> levels);
};

using PrintedBooks = std::map<std::string, PrintedBook>;

void print_books(const PrintedBooks& books, std::size_t depth, const std::string& format);

}  // namespace depthwall::cli
