// A link within one process. Its two ends may be on different threads, and parts of frames are not copied.
#pragma once

#include "common/link/uplink.hpp"

namespace depthwall {

struct LocalLink {
  std::unique_ptr<Transport> server;  // With one peer.
  std::unique_ptr<Uplink> uplink;
};

LocalLink make_local_link();

}  // namespace depthwall
