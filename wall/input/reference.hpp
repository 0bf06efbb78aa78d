// The reference file: each company's sector and size, for the map.
#pragma once

#include <cmath>
#include <map>
#include <string>

namespace depthwall {

struct Company {
  std::string sector;
  double market_value = 0;  // In any one unit. Zero is unknown,
  double shares = 0;        // as here.

  [[nodiscard]] double value_at(double price) const {
    return market_value > 0 ? market_value : shares * std::abs(price);
  }
  bool operator==(const Company&) const = default;
};

// By symbol, as written and in the common spelling.
using Reference = std::map<std::string, Company>;

// Throws UsageError naming the line.
Reference parse_reference(std::string_view text, const std::string& path);

}  // namespace depthwall
