// Gives one thread a core to itself, and its process memory close to that core.
#pragma once

#include "common/base/portable.hpp"

namespace depthwall {

// Call before any thread starts or any large buffer exists. The calling thread, and so all that it starts, leave the
// core. Returns the core's NUMA node. Throws UsageError.
u32 set_core_aside(u32 core);

// Moves the calling thread onto it.
void take_set_aside_core();

// For a thread that may have been started from there.
void leave_set_aside_core();

}  // namespace depthwall
