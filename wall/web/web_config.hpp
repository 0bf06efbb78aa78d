// Where a wall serves browsers, and whom.
#pragma once

#include "common/base/address.hpp"

namespace depthwall {

struct WebConfig {
  static constexpr u32 kViewersMost = 256;

  Address address;
  std::string certificate;  // These three are paths. The first two turn TLS on.
  std::string key;
  std::string tokens;
  std::vector<std::string> embedders;  // Origins whose pages may frame the wall's.
  u32 viewers_max = 32;                // One more is refused.

  [[nodiscard]] bool has_tls() const { return !certificate.empty(); }
};

}  // namespace depthwall
