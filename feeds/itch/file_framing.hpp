// The ways in which files set ITCH messages apart.
#pragma once

#include <optional>

#include "common/base/bytes.hpp"

namespace depthwall {

enum class FileFraming : u8 {
  kLengths,      // Nasdaq's BinaryFILE.
  kZeroLengths,  // Some generators write zero in every prefix,
  kNoLengths,    // or no prefix, so that only a message's type tells its length.
  kSoupBinTcp,   // What a server sent, saved as it came.
};

struct FileBlock {
  enum class Kind : u8 { kMessage, kLogin, kFiller, kEndMarker, kUnknownType, kNeedsBytes };

  Kind kind;
  std::size_t bytes = 0;  // With its prefix.
  ByteView body;
};

// `is_last` is whether nothing will follow the input.
FileBlock first_block(FileFraming framing, ByteView input, bool is_last);

// Empty unless the file starts with ITCH 5.0 or 5.2.
std::optional<FileFraming> framing_of(ByteView start);

// Whether the message has the length that its type has in version 4.1.
bool is_itch_4(ByteView message);
bool is_itch_4_file(ByteView start);

}  // namespace depthwall
