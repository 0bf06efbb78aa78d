#include "wall/input/list_numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "common/base/text.hpp"

namespace depthwall {
namespace {

// Such as 1,234 or 12,345,678.
bool is_in_thousands(std::string_view whole, char mark) {
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if ((whole[at] == mark) != ((whole.size() - at) % 4 == 0)) return false;
  }
  return whole.front() != mark && whole.front() != '0';
}

}  // namespace

bool stands_for_no_number(std::string_view cell) {
  constexpr std::array<std::string_view, 11> kWords{"",     "-",    "--",  "N/A",  "NA",      "NAN",
                                                    "NULL", "NONE", "INF", "-INF", "INFINITY"};
  return cell.starts_with('#') || std::ranges::find(kWords, in_capitals(cell)) != kWords.end();
}

std::optional<double> number_in(std::string_view cell, char decimal_mark) {
  cell.remove_prefix(std::min(cell.find_first_not_of("$ "), cell.size()));
  std::string plain(cell.substr(0, cell.find_last_not_of("$ ") + 1));
  const char thousands_mark = decimal_mark == '.' ? ',' : '.';
  std::ranges::replace(plain, ' ', thousands_mark);
  if (const std::size_t last = plain.rfind(thousands_mark); last != std::string::npos) {
    const std::string whole = plain.substr(0, plain.find(decimal_mark));
    if (last >= whole.size() || !is_in_thousands(whole, thousands_mark)) return {};
  }
  std::erase(plain, thousands_mark);
  std::ranges::replace(plain, ',', '.');
  double number = -1;
  const char* end = plain.data() + plain.size();
  const bool is_whole = std::from_chars(plain.data(), end, number).ptr == end;
  return is_whole && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace depthwall
