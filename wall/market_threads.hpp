// Follows the market in the background, with a thread for each source. Each receives unlocked, and takes the board's
// lock only to pass a frame on.
#pragma once

#include <list>
#include <mutex>

#include "aggregator/aggregator.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall {

class MarketThreads {
 public:
  explicit MarketThreads(Aggregator& market) : market_(market) {}

  // The drawing thread's turn at the board, the aggregator and its images. It goes ahead of the sources, and starts
  // a thread for any that has been added.
  std::unique_lock<std::mutex> take_turn();

  // `feed` has a thread too, and holds the board's lock throughout each step.
  void start(const Step& feed);
  // Rethrows what a thread threw.
  void finish();

  // The most link frames that any source has taken since it last ran dry.
  [[nodiscard]] u32 backlog() const;

 private:
  std::unique_lock<std::mutex> lock_board();
  void start_new_sources();

  Aggregator& market_;
  std::mutex board_mutex_;
  std::atomic<bool> wants_board_{false};  // The mutex is not fair, and a busy feed would starve the frames.
  std::list<std::atomic<u32>> backlogs_;
  std::list<BackgroundLoop> loops_;
};

}  // namespace depthwall
