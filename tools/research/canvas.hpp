// Boxes and text in the wall's font, drawn without OpenGL.
#pragma once

#include <cairo.h>

#include "kernels/stage/primitive.hpp"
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

  // `y` is the middle of a capital.
  void write(const std::string& text, int x, int y, Anchor anchor, int em, stage::Colour colour);
  int width_of(const std::string& text, int em);

  [[nodiscard]] Screenshot picture() const;

 private:
  void choose(stage::Colour colour);

  Size size_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen_{nullptr, cairo_destroy};
};

}  // namespace depthwall::research
