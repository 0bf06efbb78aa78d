// A capture that is played as one venue, and may be opened again.
#pragma once

#include "node/index/index_store.hpp"

namespace depthwall::replay {

struct ReplayFile {
  std::string venue;
  archive::IndexedCapture capture;
  bool is_pipe = false;  // It can be read only once.
  Nanos shift = 0;       // How far its instants are ahead of those of the clock that it is played by.
};

struct OpenedFile {
  ReplayFile file;
  std::unique_ptr<PacketSource> source;
};

// From one day's instants to another's.
inline Nanos between_days(Date from, Date to) {
  return new_york_instant(to, 12 * kHour) - new_york_instant(from, 12 * kHour);
}

}  // namespace depthwall::replay
