// Books as a table, CSV or JSON on standard output.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/market/records.hpp"

namespace depthwall::cli {

struct PrintedBook {
  std::optional<State> state;
  std::string without;  // Venues that were left out.
  std::string footer;   // The table shows these lines below it.
  std::array<std::vector<Level>, 2> sides;

  // These two are for a symbol that may come in several parts. The worst state stands, and levels are summed by price.
  void take_state(State part);
  void merge(Side side, std::span<const Level> levels);
};

using PrintedBooks = std::map<std::string, PrintedBook>;

void print_books(const PrintedBooks& books, std::size_t depth, const std::string& format);

}  // namespace depthwall::cli
