// The traders in one symbol on one venue: makers who quote around the fair price, and takers who trade with them.
#pragma once

#include "tools/sim/matching_book.hpp"
#include "tools/sim/profile.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::sim {

class OrderFlow {
 public:
  struct Settings {
    u64 market_seed;
    u64 venue;
    u16 symbol;
    u32 resting_orders;
    Mix mix;
    bool chains_replaces;
  };

  explicit OrderFlow(const Settings& settings);

  // Fills in an event whose time is set; `number` is unique among symbols alike modulo 4. An event that is already an
  // add stays one.
  void play(Event& event, u64 number);

 private:
  struct Handle {
    Side side;
    Resting order;
  };

  struct Place {
    Side side;
    std::size_t index;
  };

  void follow_fair_price(Nanos time);
  EventKind choose_kind();
  [[nodiscard]] std::optional<Side> exposed_side() const;
  std::optional<Place> pick_order();
  WirePrice quote(Side side, u32 ticks_away);
  u32 ticks_away();
  u32 order_size();
  void add(Event& event, Side side, u64 number);
  void amend(Event& event, EventKind kind, const Place& place, u64 number);
  void start_taking();
  bool take(Event& event, u64 number);
  void extend_chain(Event& event, u64 number);
  [[nodiscard]] u64 order_id(u64 number) const;

  Settings settings_;
  Random random_;
  MatchingBook book_;
  Nanos priced_until_ = 0;
  std::array<WirePrice, 2> touch_{};  // The best prices that makers will show.
  u32 stubs_ = 0;
  std::vector<Handle> recent_;
  Handle taker_{};
  Handle chain_{};
};

}  // namespace depthwall::sim
