// A part of a regular file, read from any place.
#pragma once

#include "node/capture/read_fully.hpp"

namespace depthwall {

class FileWindow {
 public:
  FileWindow(int file, std::size_t bytes) : file_(file), storage_(bytes) {}

  // What follows `position`. It is less than `bytes_min` only at the file's end, or where reading fails.
  ByteView from(u64 position, std::size_t bytes_min) {
    if (position < start_ || position + bytes_min > start_ + read_.bytes) load(position);
    return ByteView(storage_).first(read_.bytes).subspan(position - start_);
  }

  // The errno that cut the last read short, or zero.
  [[nodiscard]] int error() const { return read_.error; }

 private:
  void load(u64 position) {
    start_ = position;
    read_ = read_fully(file_, position, storage_);
  }

  int file_;
  Bytes storage_;
  u64 start_ = 0;
  BytesRead read_;
};

}  // namespace depthwall
