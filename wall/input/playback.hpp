// The controls of files that the wall plays itself.
#pragma once

#include "common/base/clock.hpp"

namespace depthwall {

// Used during a turn at the board. No call waits for a file.
class Playback {
 public:
  // Instants are those of the venues' clocks.
  struct Position {
    Nanos first = 0;  // What the files cover. Both are zero until that is known.
    Nanos last = 0;
    Nanos now = 0;     // While it seeks, where it is going.
    double speed = 1;  // Zero is flat out.
    bool is_paused = false;
    bool is_seeking = false;
  };

  virtual ~Playback() = default;

  [[nodiscard]] virtual Position position() const = 0;

  virtual void set_paused(bool is_paused) = 0;
  virtual void set_speed(double speed) = 0;

  // Forwards or back, to the books after every message stamped then or earlier. It stays paused or playing.
  virtual void seek(Nanos instant) = 0;
};

}  // namespace depthwall
