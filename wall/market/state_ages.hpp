// How long each venue and symbol has been in its state, as far as this wall has seen.
#pragma once

#include <map>

#include "common/market/frame.hpp"

namespace depthwall {

struct Age {
  Nanos span = 0;
  bool at_least = false;  // The state began before the wall was watching.
};

// Such as 45s, 12m or 3h+.
std::string format_age(Age age);

class StateAges {
 public:
  void on_snapshot(const VenueInfo& info, Nanos now);
  void on_update(const VenueInfo& info, std::span<const Listing> symbols, Nanos now);

  [[nodiscard]] Age of(const VenueInfo& venue, Nanos now) const;

  // `state` is the symbol's own, or its venue's.
  [[nodiscard]] Age of(const VenueInfo& venue, u32 symbol, State state, Nanos now) const;

 private:
  struct Start {
    State state;
    Nanos time;
    bool witnessed;

    [[nodiscard]] Age age(Nanos now) const { return {std::max<Nanos>(now - time, 0), !witnessed}; }
  };

  struct Venue {
    Start start;
    Nanos snapshot_at;
    std::map<u32, Start> symbols;  // Those that were halted or put in doubt since the snapshot.
  };

  std::map<Name, Venue> venues_;
};

}  // namespace depthwall
