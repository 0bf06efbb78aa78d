// One-use tokens, by which a UCX peer shows that it was admitted at the --listen address.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <random>

#include "common/base/clock.hpp"

namespace depthwall {

inline constexpr Nanos kTokenLife = 10 * kSecond;

template <class Grant>
class Tokens {
 public:
  u64 issue(Grant grant, Nanos now) {
    constexpr std::size_t kTokensMax = 4096;
    std::erase_if(issued_, [&](const auto& entry) { return entry.second.expires_at < now; });
    if (issued_.size() == kTokensMax) {
      issued_.erase(std::ranges::min_element(issued_, {}, [](const auto& entry) { return entry.second.expires_at; }));
    }
    std::random_device entropy;
    const u64 token = u64{entropy()} << 32 | entropy();
    issued_.insert_or_assign(token, Issued{now + kTokenLife, std::move(grant)});
    return token;
  }

  std::optional<Grant> redeem(u64 token, Nanos now) {
    auto entry = issued_.extract(token);
    if (!entry || entry.mapped().expires_at < now) return {};
    return std::move(entry.mapped().grant);
  }

 private:
  struct Issued {
    Nanos expires_at;
    Grant grant;
  };

  std::map<u64, Issued> issued_;
};

}  // namespace depthwall
