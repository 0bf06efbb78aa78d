// Writes a symbol's heat history, from samples of its books.
#pragma once

#include <span>
#include <vector>

#include "kernels/stage/heat_history.hpp"

namespace depthwall {

class HeatRecorder {
 public:
  using Ladders = std::array<std::vector<Level>, 2>;

  struct Sample {
    std::span<const Ladders* const> books;
    State state;
    bool in_doubt;
    Price last_trade;
  };

  // A new span starts the history over.
  void set_span(Nanos span);

  [[nodiscard]] bool is_new_column(Nanos time) const { return time / history_.interval != history_.newest; }

  // The columns passed over keep the last book, unless there is no knowing when it changed.
  void advance(Nanos time, bool was_watching);

  // Call before the sample that shows its effect.
  void add_trade(const Trade& trade);
  void add_sample(const Sample& sample);

  [[nodiscard]] const stage::HeatHistory& history() const { return history_; }

  // Takes another wall's history, if it is sound and of the same span.
  void adopt(const stage::HeatHistory& history);

 private:
  stage::HeatHistory history_{.interval = kSecond};
  stage::HeatColumn latest_{};
};

}  // namespace depthwall
