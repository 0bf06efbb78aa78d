// Compression that a browser can undo by itself.
#pragma once

#include "common/base/bytes.hpp"

namespace depthwall {

class Deflater {
 public:
  Deflater();

  // Appends a zlib stream.
  void append(ByteView plain, Bytes& out);

 private:
  Bytes tables_;
  Bytes room_;
};

}  // namespace depthwall
