// One configuration's backtest by the plainest means: cash, a position, and its worth at each minute's end.
// It shares no logic with kernels/sweep.
#pragma once

#include "kernels/research/sweep/sweeper.hpp"
#include "tools/reference/reference_ticks.hpp"

namespace depthwall {

class ReferenceBacktest {
 public:
  // The plan must name its split.
  ReferenceBacktest(const sweep::Plan& plan, const sweep::Settings& settings, Nanos end);

  // All of one symbol's ticks, five levels deep.
  void trade(const std::vector<ReferenceTick>& ticks);

  // Takes in another's symbols.
  void add(const ReferenceBacktest& other);

  [[nodiscard]] sweep::Result result() const;

 private:
  class Trader;

  std::string strategy_;
  sweep::Settings settings_;
  Millionths fee_;
  Nanos start_;
  Nanos split_;
  Nanos end_;
  u64 trades_ = 0;
  u64 shares_ = 0;
  std::map<Nanos, i64> equity_before_;  // Each minute's end, and the split.
};

}  // namespace depthwall
