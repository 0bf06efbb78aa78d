// The core that a benchmark sets aside, as --core would.
#pragma once

#include <sched.h>

namespace depthwall::bench {

inline int last_usable_core() {
  cpu_set_t allowed;
  int core = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_SETSIZE - 1 : 0;
  while (core > 0 && !CPU_ISSET(core, &allowed)) --core;
  return core;
}

}  // namespace depthwall::bench
