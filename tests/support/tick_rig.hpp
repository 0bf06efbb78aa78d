// An engine that makes ticks, fed in batches of the test's choosing.
#pragma once

#include "kernels/research/ticks/tick_driver.hpp"
#include "tests/support/engine_rig.hpp"
#include "tools/reference/reference_ticks.hpp"

namespace depthwall {

void PrintTo(const ReferenceTick& tick, std::ostream* out);  // NOLINT(readability-identifier-naming)

}  // namespace depthwall

namespace depthwall::test {

using Ticks = std::vector<ReferenceTick>;

struct TickRun {
  Backend backend;
  Feed feed = Feed::kItch;
  ticks::TickConfig config;
  std::size_t batch_max = 30'000;  // Each batch takes from one message to this many.

  void feed_to(const Messages& messages, const ticks::TickDriver::Sink& sink) const;

  // In feed order.
  [[nodiscard]] Ticks ticks_of(const Messages& messages) const;
};

Ticks reference_ticks(Feed feed, const Messages& messages, std::size_t depth = 5);

// Says where the first difference is.
void expect_same_ticks(const Ticks& ticks, const Ticks& expected);

}  // namespace depthwall::test
