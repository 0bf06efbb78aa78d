// Reads a stretch of a regular file, from any thread.
#pragma once

#include <unistd.h>

#include <cerrno>

#include "common/base/bytes.hpp"

namespace depthwall {

struct BytesRead {
  std::size_t bytes = 0;
  int error = 0;  // The errno that cut the read short, or zero.
};

// Fills `into`, unless the file ends or reading fails.
inline BytesRead read_fully(int file, u64 position, std::span<u8> into) {
  std::size_t bytes = 0;
  while (bytes < into.size()) {
    const ssize_t got = pread(file, &into[bytes], into.size() - bytes, static_cast<off_t>(position + bytes));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return {bytes, got < 0 ? errno : 0};
    bytes += got;
  }
  return {bytes};
}

}  // namespace depthwall
