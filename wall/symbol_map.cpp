#include "wall/symbol_map.hpp"

#include <algorithm>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/link/frame.hpp"
#include "common/service/text_file.hpp"
#include "wall/delimited_text.hpp"

namespace depthwall {

Spelling read_symbol_map(const std::string& path) {
  Spelling spelling;
  const auto is_symbol = [](const std::string& text) {
    return !text.empty() && text.size() <= sizeof(Name) && printable(text) == text;
  };
  for (auto& [line, cells] : split_rows(read_text_file(path, "--symbol-map"), ",;\t", path)) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty() &&
        (in_capitals(cells[0]) == "SEP=" || (spelling.overrides.empty() && in_capitals(cells[0]) == "VENUE")))
      continue;
    if (cells.size() != 3 || (cells[0] != "*" && !is_venue_name(cells[0])) || !is_symbol(cells[1]) ||
        !is_symbol(cells[2])) {
      throw UsageError("{}:{}: write a venue or *, its symbol, and the name to use, each of up to 16 plain characters",
                       path, line);
    }
    if (spelling.overrides.try_emplace({cells[0], cells[1]}, cells[2]).first->second != cells[2]) {
      throw UsageError("{}:{}: {} on {} already has another name", path, line, cells[1], cells[0]);
    }
  }
  return spelling;
}

}  // namespace depthwall
