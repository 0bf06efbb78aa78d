// The records that staging writes into the vertex buffer and the wall's shaders draw.
#pragma once

#include <type_traits>

#include "common/base/portable.hpp"

namespace depthwall::stage {

// Shapes from '!' to '~' are glyphs.
inline constexpr u16 kNothing = 0;
inline constexpr u16 kRectangle = 1;
inline constexpr u16 kLine = 2;
inline constexpr u16 kDot = 3;
inline constexpr u16 kHeatGrid = 4;

// A glyph's cell, in ems of the monospaced font. Its pen position is kCellLeft from its left and kCellTop from its top.
inline constexpr float kAdvance = 0.6F;
inline constexpr float kCapHeight = 0.73F;
inline constexpr float kCellLeft = 0.15F;
inline constexpr float kCellTop = 1.0F;
inline constexpr float kCellWidth = 0.9F;
inline constexpr float kCellHeight = 1.35F;

using Colour = u32;  // 0xRRGGBBAA

// Whole canvas pixels from the top left, so that every backend and every tile draws the same. The two points are
// opposite corners, or a line's ends. A glyph's are the corners of a capital.
struct alignas(16) Primitive {
  u16 x0;
  u16 y0;
  u16 x1;
  u16 y1;
  Colour colour;  // A grid has its columns in the high half and its rows in the low.
  u16 shape;
  u16 detail;  // A line's thickness, or where a grid's cells start, in kCellBlocks.

  bool operator==(const Primitive&) const = default;
};
static_assert(sizeof(Primitive) == 16 && std::has_unique_object_representations_v<Primitive>);

// A grid is one primitive over a byte for each cell, column by column from the top left: a hue and how bright it is.
inline constexpr u32 kCellBlock = 64;
inline constexpr u32 kBrightest = 63;
enum class Hue : u8 { kRising, kFalling, kNeutral, kSuspect };

DW_HD u8 cell_of(Hue hue, u32 brightness) {
  return static_cast<u8>(static_cast<u32>(hue) << 6 | lesser(brightness, kBrightest));
}

inline constexpr u32 kPanesMax = 32;

// A staged frame is one run of bytes: a grid primitive for each pane, the cells, the shapes, then the glyphs.
struct FrameShape {
  u32 cells;  // A whole number of kCellBlocks.
  u32 shapes;
  u32 glyphs;
  u32 dropped;  // Marks that did not fit.

  static constexpr u32 kFirstCellByte = kPanesMax * sizeof(Primitive);

  [[nodiscard]] DW_HD u64 first_shape() const { return kPanesMax + u64{cells} / sizeof(Primitive); }
  [[nodiscard]] DW_HD u64 first_glyph() const { return first_shape() + shapes; }
  [[nodiscard]] DW_HD u64 bytes() const { return (first_glyph() + glyphs) * sizeof(Primitive); }
};

}  // namespace depthwall::stage
