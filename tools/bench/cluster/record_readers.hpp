// A program in a process of its own that reads all of a node's orders with the C++ client.
#pragma once

namespace depthwall::bench {

inline constexpr const char* kRecordReaderFlag = "--as-record-reader";

// The child's side.
void serve_as_record_reader();

}  // namespace depthwall::bench
