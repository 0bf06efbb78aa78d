// Turns a stretch of simulated trading into a lap that can be repeated: the stretch, and then its undoing in reverse.
#pragma once

#include <functional>
#include <span>

#include "tools/sim/event.hpp"

namespace depthwall::bench {

// On the way back an add becomes a delete and a delete an add, replaces stay replaces, and trades print again. So the
// books pass through the same states, under much the same mix of messages, and end with the orders that they began
// with.
class RoundTrip {
 public:
  using Emit = std::function<void(const sim::Event&)>;

  // The first `opening` events fill the books, and the rest are the stretch. They must outlive this.
  RoundTrip(std::span<const sim::Event> events, std::size_t opening, u32 symbols);

  void go_out(const Emit& emit) const;
  void come_back(const Emit& emit) const;

 private:
  // An id of zero stands for no order.
  struct Swap {
    u64 removed = 0;
    sim::Resting added{};
  };

  void plan_undoing(std::span<const u32> turns);
  void emit_swap(std::size_t place, const Swap& swap, const Emit& emit) const;

  std::span<const sim::Event> events_;
  std::size_t opening_;
  std::vector<Swap> undoings_;  // One for each event of the stretch.
};

}  // namespace depthwall::bench
