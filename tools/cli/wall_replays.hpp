// Files that a wall reads itself, each as a venue.
#pragma once

#include <list>

#include "node/venue.hpp"
#include "wall/wall.hpp"

namespace depthwall::cli {

class Replays {
 public:
  Replays(const std::vector<std::string>& files, std::optional<Feed> feed, double speed, EngineConfig engine,
          const Backend& backend);

  int step(Aggregator& market, Nanos now);
  [[nodiscard]] bool finished() const;

  // Plays them out as fast as it can, on a clock of its own, so that the wall records the same history every time.
  // Their speed must be 1.
  void read_for_still(Wall& wall);

 private:
  Metrics metrics_;  // Not served: the wall's aggregator exports the same venues.
  std::list<Venue> venues_;
};

}  // namespace depthwall::cli
