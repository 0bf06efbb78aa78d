// Files that a wall reads itself, each as a venue.
#pragma once

#include <list>

#include "node/index/shortcut.hpp"
#include "node/local_venue.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "wall/wall.hpp"

namespace depthwall::cli {

struct ReplayFlags {
  std::vector<std::string> files;
  std::string feed;
  std::string speed = "1";
  std::string at;
  CaptureFlags capture;
  MarketFlag market;
  EngineConfig engine;

  void add_to(Flags& flags);
};

class Replays {
 public:
  Replays(const ReplayFlags& flags, const Backend& backend);

  int step(Aggregator& market, Nanos now);
  [[nodiscard]] bool finished() const;

  // Plays them out as fast as it can, on a clock of its own, so that the wall records the same history every time.
  // Throws UsageError if --at could mean several instants.
  void read_for_still(Wall& wall);

  // Afterwards, for the depth of symbols that the wall has come to follow.
  int serve_still(Wall& wall);

  // Why books are suspect, of the files that have been read to their end. Throws Failure for one that could not be
  // read.
  [[nodiscard]] std::vector<std::string> review() const;

  // Whether --at is before some file's first message, so that its symbols are not known.
  [[nodiscard]] bool precede_books() const;

 private:
  Metrics metrics_;  // Not served: the wall's aggregator exports the same venues.
  std::vector<archive::IndexedCapture> files_;
  std::optional<TypedTime> at_;
  std::list<LocalVenue> venues_;
  Nanos link_clock_ = 0;  // For a still.
};

}  // namespace depthwall::cli
