// `inspect` for scripts.
#pragma once

#include "tools/inspect/report.hpp"

namespace depthwall::inspect {

void print_json(Report report);

}  // namespace depthwall::inspect
