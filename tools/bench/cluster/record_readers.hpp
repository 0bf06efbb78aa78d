// A program in a process of its own that reads all of a node's orders with the C++ client.
#pragma once

#include "tools/bench/suite.hpp"

namespace depthwall::bench {

inline constexpr const char* kRecordReaderFlag = "--as-record-reader";

// The child's side.
void serve_as_record_reader();

// By shared memory.
Row measure_records(const Bench& bench, const CyclicDay& day, const char* label, double messages_per_second);

}  // namespace depthwall::bench
