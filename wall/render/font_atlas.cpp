#include "wall/render/font_atlas.hpp"

#include <stb_truetype.h>

#include <cmath>

#include "kernels/stage/primitive.hpp"

// The font is built in, so that a wall's host needs none installed.
asm(".pushsection .rodata\n.balign 16\ndepthwall_font: .incbin \"" DEPTHWALL_FONT
    "\"\ndepthwall_font_end:\n.popsection");
extern "C" const unsigned char depthwall_font[], depthwall_font_end[];  // NOLINT(modernize-avoid-c-arrays)

namespace depthwall {

ByteView font_file() { return {depthwall_font, depthwall_font_end}; }

FontAtlas draw_font_atlas() {
  const auto pixels = [](float ems) { return static_cast<int>(std::lround(ems * FontAtlas::kEmPixels)); };
  const int cell_width = pixels(stage::kCellWidth);
  const int cell_height = pixels(stage::kCellHeight);
  FontAtlas atlas{FontAtlas::kColumns * cell_width, FontAtlas::kRows * cell_height, {}};
  atlas.coverage.resize(static_cast<std::size_t>(atlas.width) * atlas.height);

  stbtt_fontinfo font{};
  stbtt_InitFont(&font, depthwall_font, 0);
  const float scale = stbtt_ScaleForMappingEmToPixels(&font, FontAtlas::kEmPixels);
  for (int letter = '!'; letter <= '~'; ++letter) {
    int left = 0;
    int top = 0;
    int right = 0;
    int bottom = 0;
    stbtt_GetCodepointBitmapBox(&font, letter, scale, scale, &left, &top, &right, &bottom);
    const std::ptrdiff_t x = (letter - ' ') % FontAtlas::kColumns * cell_width + pixels(stage::kCellLeft) + left;
    const std::ptrdiff_t y = (letter - ' ') / FontAtlas::kColumns * cell_height + pixels(stage::kCellTop) + top;
    stbtt_MakeCodepointBitmap(&font, atlas.coverage.data() + y * atlas.width + x, right - left, bottom - top,
                              atlas.width, scale, scale, letter);
  }
  return atlas;
}

}  // namespace depthwall
