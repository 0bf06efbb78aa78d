#include "wall/symbol_map.hpp"

#include <algorithm>
#include <optional>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/link/frame.hpp"
#include "common/service/text_file.hpp"
#include "wall/delimited_text.hpp"

namespace depthwall {
namespace {

using Columns = std::array<std::size_t, 3>;

// Empty for a row that is no heading.
std::optional<Columns> columns_in(std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), [](const std::string& cell) { return in_capitals(cell); });
  const auto find = [&](const char* heading) {
    return static_cast<std::size_t>(std::ranges::find(cells, heading) - cells.begin());
  };
  const Columns columns{find("VENUE"), find("SYMBOL"), find("NAME")};
  return std::ranges::max(columns) < cells.size() ? std::optional(columns) : std::nullopt;
}

bool is_symbol(const std::string& text) {
  return !text.empty() && text.size() <= sizeof(Name) && printable(text) == text;
}

}  // namespace

Spelling read_symbol_map(const std::string& path) {
  Spelling spelling;
  std::optional<Columns> headed;
  for (auto& [line, cells] : split_rows(read_text_file(path, "--symbol-map"), ",;\t", path)) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty() || in_capitals(cells[0]) == "SEP=") continue;
    if (!headed && spelling.overrides.empty()) {
      headed = columns_in(cells);
      if (headed) continue;
      if (in_capitals(cells[0]) == "VENUE")
        throw UsageError("{}:{}: head the columns venue, symbol and name", path, line);
    }
    const Columns columns = headed.value_or(Columns{0, 1, 2});
    const bool fits = headed || cells.size() == columns.size();
    cells.resize(std::ranges::max(columns) + 1);
    const auto& [venue, symbol, name] = std::tie(cells[columns[0]], cells[columns[1]], cells[columns[2]]);
    if (!fits || (venue != "*" && !is_venue_name(venue)) || !is_symbol(symbol) || !is_symbol(name)) {
      throw UsageError("{}:{}: write a venue or *, its symbol, and the name to use, each of up to 16 plain characters",
                       path, line);
    }
    if (spelling.overrides.try_emplace(Spelling::key_of(venue, symbol), name).first->second != name) {
      throw UsageError("{}:{}: {} on {} already has another name", path, line, symbol, venue);
    }
  }
  return spelling;
}

}  // namespace depthwall
