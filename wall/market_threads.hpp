// Follows the market in the background, with a thread for each source, since one cannot keep several busy venues'
// images. Each changes its own images unlocked, and takes the board's lock only to pass on what changed.
#pragma once

#include <list>
#include <mutex>
#include <shared_mutex>

#include "aggregator/aggregator.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall {

class MarketThreads final : private VenueListener {
 public:
  // The drawing thread's turn at the board and the aggregator. It goes ahead of the sources.
  class Turn {
   public:
    explicit Turn(MarketThreads& threads);

    // Waits for every source to end its step, so that their images can be read. The board may change meanwhile.
    void include_images();

   private:
    MarketThreads& threads_;
    std::unique_lock<std::shared_mutex> images_;
    std::unique_lock<std::mutex> board_;
  };

  explicit MarketThreads(Aggregator& market) : market_(market) {}

  // `feed` has a thread too, and holds the board's lock throughout each step.
  void start(const Step& feed);

  // Rethrows what a thread threw.
  void finish();

  // The most link frames that any source has taken since it last ran dry.
  [[nodiscard]] u32 backlog() const;

 private:
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;
  std::unique_lock<std::mutex> lock_board();

  Aggregator& market_;
  std::shared_mutex images_mutex_;  // Shared among the sources. Taken before the board's.
  std::mutex board_mutex_;
  std::atomic<bool> wants_images_{false};  // Neither mutex is fair, and a busy feed would starve the frames.
  std::atomic<bool> wants_board_{false};
  std::list<std::atomic<u32>> backlogs_;
  std::list<BackgroundLoop> loops_;
};

}  // namespace depthwall
