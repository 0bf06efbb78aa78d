// A line on standard error that appears only on a terminal, and only once the work has taken a while.
#pragma once

#include "common/service/run_loop.hpp"

namespace depthwall {
class Ingest;
}

namespace depthwall::cli {

// Calls `step` until the ingest's file ends, under a progress bar. Throws Stopped if a stop is requested first.
void read_to_end(const Ingest& ingest, const Step& step);

}  // namespace depthwall::cli
