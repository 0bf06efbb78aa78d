// Plays files to --at for a still picture, on a clock of its own, so that the wall records the same history every time.
#pragma once

#include <list>

#include "node/local_venue.hpp"
#include "tools/cli/wall_files.hpp"
#include "wall/wall.hpp"

namespace depthwall::cli {

class Still {
 public:
  Still(const std::vector<ListedCapture>& captures, const ReplayFlags& flags, const Backend& backend);

  // Throws UsageError if --at could mean several instants.
  void read(Wall& wall);

  // Afterwards, for the depth of symbols that the wall has come to follow.
  int serve(Wall& wall);

  [[nodiscard]] const std::vector<replay::ReplayFile>& files() const { return files_; }

  // Why books are suspect. Throws Failure for a file that could not be read.
  [[nodiscard]] std::vector<std::string> review() const;

  // Whether --at is before some file's first message, so that its symbols are not known.
  [[nodiscard]] bool precedes_books() const;

 private:
  void fill_heat_at_end(Board& board) const;

  Metrics metrics_;  // Not served: the wall's aggregator exports the same venues.
  std::vector<replay::ReplayFile> files_;
  TypedTime at_;
  std::list<LocalVenue> venues_;
  Nanos link_clock_ = 0;
};

}  // namespace depthwall::cli
