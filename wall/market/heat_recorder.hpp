// Writes a symbol's heat history, from samples of its books.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "kernels/stage/heat_history.hpp"

namespace depthwall {

class HeatRecorder {
 public:
  // One venue's book, as far as it is known.
  struct Ladders {
    std::array<std::vector<Level>, 2> sides;  // The best first, and the rest in any order.
    u32 depth = kDepthMax;                    // A side with this many levels may have more beyond them.
  };

  // Remembered, so that a dot can be made again without a broken trade.
  static constexpr std::size_t kTradesMax = 16384;

  struct Quoted {
    const Ladders* ladders;
    State state;
  };

  // A new span starts the history over.
  void set_span(Nanos span);
  void forget();

  [[nodiscard]] bool is_new_column(Nanos time) const { return time / history_.interval != history_.newest; }

  // The columns passed over keep the last book, unless there is no knowing when it changed. An earlier time
  // changes nothing.
  void advance(Nanos time, bool was_watching);

  // Call before the sample that shows its effect.
  void add_trade(const Trade& trade);

  // A sample of the venues that set prices, or of all of them when none is sound.
  void add_books(std::span<const Quoted> venues, Price last_trade);

  [[nodiscard]] const stage::HeatHistory& history() const { return history_; }

  // Takes another wall's history, if it is sound and of the same span.
  void adopt(const stage::HeatHistory& history);

  // Takes those of its columns that this one has no book for.
  void backfill(const stage::HeatHistory& earlier);

 private:
  struct Sample {
    std::span<const Ladders* const> books;
    State state;
    bool suspect;
    Price last_trade;
  };

  struct Print {
    u64 id;
    Nanos time;
    Price price;
    u64 shares;
    i64 column;
    Side side;
  };

  void add_sample(const Sample& sample);
  void withdraw(const Trade& broken, i64 number);

  stage::HeatHistory history_{.interval = kSecond};
  stage::HeatColumn latest_{};
  std::deque<Print> prints_;
  i64 forgotten_column_ = -1;  // Those up to it may hold other trades too.
};

}  // namespace depthwall
