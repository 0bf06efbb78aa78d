#include "common/link/spelling.hpp"

#include <array>

#include "common/core/text.hpp"

namespace depthwall {

std::string common_spelling(const std::string& symbol) {
  const std::size_t split = symbol.find_first_of(" /");
  if (split == 0 || split == std::string::npos || split + 1 == symbol.size()) return symbol;
  const std::string root = symbol.substr(0, split);
  const std::string suffix = symbol.substr(split + 1);
  if (suffix.size() == 1) return root + (suffix == "U" ? "=" : "." + suffix);
  constexpr std::array<std::pair<std::string_view, char>, 4> kMarks{
      {{"PR", '-'}, {"WS", '+'}, {"RT", '^'}, {"WI", '#'}}};
  for (const auto& [letters, mark] : kMarks) {
    if (suffix.starts_with(letters) && suffix.size() <= 3) return root + mark + suffix.substr(2);
  }
  return symbol;
}

Spelling::Key Spelling::key_of(const std::string& venue, const std::string& symbol) {
  return {in_capitals(venue), common_spelling(in_capitals(symbol))};
}

std::string Spelling::of(const std::string& venue, const std::string& symbol) const {
  for (const std::string& where : {venue, std::string("*")}) {
    if (const auto found = overrides.find(key_of(where, symbol)); found != overrides.end()) return found->second;
  }
  return common_spelling(symbol);
}

}  // namespace depthwall
