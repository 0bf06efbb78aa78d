// The order flow gives a replaced order a new id. A feed that modifies it instead goes on using the first.
#pragma once

#include <unordered_map>

#include "tools/sim/event.hpp"

namespace depthwall::sim {

class KeptIds {
 public:
  // The feed's id for an order that loses these shares.
  u64 take(const Resting& taken) {
    const auto kept = kept_.find(taken.id);
    if (kept == kept_.end()) return taken.id;
    const u64 id = kept->second.id;
    kept->second.shares -= taken.shares;
    if (kept->second.shares == 0) kept_.erase(kept);
    return id;
  }

  // The same, for a replace whose new order keeps it.
  u64 keep(const Event& replace) {
    const u64 id = take(replace.taken);
    kept_[replace.given.id] = {id, replace.given.shares};
    return id;
  }

 private:
  struct Kept {
    u64 id;
    u32 shares;
  };

  std::unordered_map<u64, Kept> kept_;
};

}  // namespace depthwall::sim
