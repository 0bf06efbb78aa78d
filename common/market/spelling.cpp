#include "common/market/spelling.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "common/base/text.hpp"

namespace depthwall {

namespace {

using Mark = std::pair<std::string_view, char>;

// Nasdaq's Ticker Symbol Convention. A suffix is a kind of security, a class and conditions, each of them optional.
constexpr std::array<Mark, 3> kKinds{{{"PR", '-'}, {"WS", '+'}, {"RT", '^'}}};
constexpr std::array<Mark, 7> kConditions{
    {{"WI", '#'}, {"WD", '$'}, {"CL", '*'}, {"CV", '%'}, {"PP", '@'}, {"EC", '!'}, {"TEST", '~'}}};

bool take_mark(std::span<const Mark> marks, std::string_view& suffix, std::string& name) {
  const auto mark = std::ranges::find_if(marks, [&](const Mark& one) { return suffix.starts_with(one.first); });
  if (mark == marks.end()) return false;
  suffix.remove_prefix(mark->first.size());
  name += mark->second;
  return true;
}

}  // namespace

std::string common_spelling(const std::string& symbol) {
  const std::size_t split = symbol.find_first_of(" /");
  if (split == 0 || split == std::string::npos) return symbol;
  std::string letters = symbol.substr(split + 1);
  std::erase(letters, '/');
  if (letters.empty()) return symbol;
  std::string name = symbol.substr(0, split);
  std::string_view suffix = letters;
  const bool has_kind = take_mark(kKinds, suffix, name);
  if (suffix.size() % 2 == 1) {  // Conditions have an even number of letters, and a class has one.
    const std::string letter(1, suffix.front());
    name += has_kind ? letter : letter == "U" ? "=" : "." + letter;
    suffix.remove_prefix(1);
  }
  while (!suffix.empty()) {
    if (!take_mark(kConditions, suffix, name)) return symbol;
  }
  return name;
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
