// One name for a symbol that venues spell differently: Nasdaq's, unless an override gives another.
#pragma once

#include <map>
#include <string>

namespace depthwall {

// `BRK A` and `BRK/A` become `BRK.A`, `ABC PRB` becomes `ABC-B`, and so for warrants, units, rights and when-issued.
std::string common_spelling(const std::string& symbol);

struct Spelling {
  std::map<std::pair<std::string, std::string>, std::string> overrides;  // By venue, or `*`, and its symbol.

  [[nodiscard]] std::string of(const std::string& venue, const std::string& symbol) const;
};

}  // namespace depthwall
