#include "common/base/text.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/portable.hpp"

namespace depthwall {
namespace {

// Letters added, dropped, changed or swapped with a neighbour.
std::size_t slips_between(std::string_view from, std::string_view to) {
  std::vector slips(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& least = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min(
          {slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) least = std::min(least, slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    if (c >= ' ' && c <= '~') {
      shown += c;
    } else {
      shown += fmt::format("\\x{:02X}", static_cast<u8>(c));
    }
  }
  return shown;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  if (field.find_first_of("=+-@") == 0) field.insert(field.begin(), '\'');
  if (field.find_first_of(",;\"") == std::string::npos) return field;  // Some spreadsheets split at semicolons.
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string in_capitals(std::string_view text) {
  std::string capitals(text);
  for (char& letter : capitals) {
    if (letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
  }
  return capitals;
}

std::string nearest_to(std::string_view word, const std::vector<std::string>& choices) {
  const std::string typed = in_capitals(word.substr(0, 64));
  return std::ranges::min(choices, {}, [&](const std::string& choice) {
    const std::string meant = in_capitals(choice);
    const std::size_t slips = slips_between(typed, meant);
    // A word with a part left off or put on, as in `orders` for `max-orders`, ranks just behind one slip.
    const bool overlaps = meant.find(typed) != std::string::npos || typed.find(meant) != std::string::npos;
    return std::pair(overlaps ? std::min<std::size_t>(2 * slips, 3) : 2 * slips, slips);
  });
}

}  // namespace depthwall
