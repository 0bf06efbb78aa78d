// Printable ASCII in JetBrains Mono, as a grid of equal cells.
#pragma once

#include "common/base/bytes.hpp"

namespace depthwall {

struct FontAtlas {
  static constexpr int kColumns = 16;
  static constexpr int kRows = 6;
  static constexpr float kEmPixels = 160;

  int width;
  int height;
  Bytes coverage;
};

FontAtlas draw_font_atlas();

// As TrueType.
ByteView font_file();

}  // namespace depthwall
