// Times a whole program on a file, so that `depthwall book` and other book builders can be compared in one run.
#pragma once

#include <string>

namespace depthwall::bench {

struct ProcessCost {
  int exit_code;
  double seconds;
  double host_cores;
  double peak_memory_gb;
};

// The command runs in a shell, with the file as "$1" and on standard input, and this program as "$0".
ProcessCost time_command(const std::string& command, const std::string& file);

// Seconds to read and decompress a capture through the input stream, and do nothing with it.
double time_reading(const std::string& file);

}  // namespace depthwall::bench
