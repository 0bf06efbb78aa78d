// The instance record that staging writes into the vertex buffer and the wall's shaders draw.
#pragma once

#include "common/core/portable.hpp"

namespace depthwall::stage {

// Shapes from ' ' to '~' are glyphs.
inline constexpr u32 kNothing = 0;
inline constexpr u32 kRectangle = 1;
inline constexpr u32 kLine = 2;

// A glyph's cell, in ems of the monospaced font. Its pen position is kCellLeft from its left and kCellTop from its top.
inline constexpr float kAdvance = 0.6F;
inline constexpr float kCapHeight = 0.73F;
inline constexpr float kCellLeft = 0.15F;
inline constexpr float kCellTop = 1.0F;
inline constexpr float kCellWidth = 0.9F;
inline constexpr float kCellHeight = 1.35F;

using Colour = u32;  // 0xRRGGBBAA

// Canvas pixels from the top left. The two points are opposite corners, or a line's ends.
struct alignas(16) Mark {
  float x0;
  float y0;
  float x1;
  float y1;
  Colour colour;
  u32 shape;
  float thickness;
  u32 reserved;
};
static_assert(sizeof(Mark) == 32);

}  // namespace depthwall::stage
