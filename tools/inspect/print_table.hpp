// `inspect` for people.
#pragma once

#include "tools/inspect/report.hpp"

namespace depthwall::inspect {

// Of each session's gaps, it lists the worst `rows`; of each list of symbols, as many.
void print_table(Report report, std::size_t rows);

}  // namespace depthwall::inspect
