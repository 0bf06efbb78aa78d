// Takes a replay's books most of the way to another instant, on threads of its own and with nobody watching.
#pragma once

#include <future>

#include "tools/replay/gated_venue.hpp"

namespace depthwall::replay {

class Leap {
 public:
  using Books = std::vector<std::unique_ptr<GatedVenue>>;  // For each file.

  struct Landing {
    Books books;
    Nanos instant;  // At which they all stand, unless it was stopped.
  };

  // It lands up to `lead` before the target, so that the heat of the rest can be recorded; less where that would be
  // slow, or would pass over a checkpoint.
  Leap(std::vector<ReplayFile> files, Books books, const Backend& backend, Nanos target, Nanos lead);
  Leap(const Leap&) = delete;
  Leap& operator=(const Leap&) = delete;
  ~Leap() { stop(); }

  // It then lands soon, wherever it has got to.
  void stop() { stop_.request_stop(); }

  [[nodiscard]] bool has_landed() const;
  // Throws if a file could not be read again.
  Landing take() { return landing_.get(); }

 private:
  std::stop_source stop_;
  std::future<Landing> landing_;
};

}  // namespace depthwall::replay
