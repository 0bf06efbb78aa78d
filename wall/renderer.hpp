// Draws a buffer of marks into an off-screen picture, with one instanced call.
#pragma once

#include <span>
#include <string>

#include "kernels/stage/mark.hpp"
#include "wall/screenshot.hpp"

namespace depthwall {

// Part of the canvas, from its top left.
struct Viewport {
  int x;
  int y;
  Size size;
};

// Its OpenGL objects go with the context.
class Renderer {
 public:
  explicit Renderer(unsigned vertex_buffer);

  // Returns once the picture is complete, and the marks may be written again.
  void draw(u32 marks, std::span<const stage::Mark> overlay, const Viewport& viewport);

  [[nodiscard]] Screenshot screenshot() const;

  [[nodiscard]] unsigned framebuffer() const { return framebuffer_; }
  [[nodiscard]] static std::string device();

 private:
  void resize(Size size);
  void draw_overlay(std::span<const stage::Mark> overlay);

  unsigned program_ = 0;
  unsigned layout_ = 0;
  unsigned overlay_buffer_ = 0;
  unsigned overlay_layout_ = 0;
  unsigned font_ = 0;
  unsigned framebuffer_ = 0;
  unsigned picture_ = 0;
  Size size_{};
};

}  // namespace depthwall
