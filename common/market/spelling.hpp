// One name for a symbol that venues spell differently: Nasdaq's, unless an override gives another.
#pragma once

#include <map>
#include <string>

namespace depthwall {

// `BRK A` and `BRK/A` become `BRK.A`, `ABC PRB` becomes `ABC-B`, `ABC RTWI` becomes `ABC^#`, and so on.
std::string common_spelling(const std::string& symbol);

struct Spelling {
  using Key = std::pair<std::string, std::string>;

  // The venue may be `*`. An aggregator on the way may already have respelled the symbol.
  static Key key_of(const std::string& venue, const std::string& symbol);

  std::map<Key, std::string> overrides;
  std::map<std::string, std::string> first_mentions;  // The FILE:LINE of each venue that the overrides name.

  [[nodiscard]] std::string of(const std::string& venue, const std::string& symbol) const;
};

}  // namespace depthwall
