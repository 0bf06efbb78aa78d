// Boxes and text in the wall's font, drawn without OpenGL.
#pragma once

#include "kernels/stage/primitive.hpp"
#include "wall/render/font_atlas.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall::research {

// Pixels count from the top left.
class Canvas {
 public:
  enum Anchor : u8 { kLeft, kCentre, kRight };

  Canvas(Size size, stage::Colour ground);

  // The colour's alpha blends it in.
  void fill(int left, int top, int right, int bottom, stage::Colour colour);
  void outline(int left, int top, int right, int bottom, stage::Colour colour);

  // `y` is the middle of a capital. The text is printable ASCII.
  void write(std::string_view text, int x, int y, Anchor anchor, int em, stage::Colour colour);
  static int width_of(std::string_view text, int em);

  [[nodiscard]] const Screenshot& picture() const { return picture_; }

 private:
  void blend(int x, int y, stage::Colour colour, u32 coverage);
  void draw_glyph(char letter, int left, int top, int em, stage::Colour colour);

  FontAtlas font_ = draw_font_atlas();
  Screenshot picture_;
};

}  // namespace depthwall::research
