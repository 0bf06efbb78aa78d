// Draws a buffer of marks into an off-screen picture, with one instanced call.
#pragma once

#include <string>

#include "common/core/portable.hpp"
#include "wall/surface.hpp"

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
  void draw(u32 marks, const Viewport& viewport);

  void save_png(const std::string& path) const;

  [[nodiscard]] unsigned framebuffer() const { return framebuffer_; }
  [[nodiscard]] static std::string device();

 private:
  void resize(Size size);

  unsigned program_ = 0;
  unsigned layout_ = 0;
  unsigned font_ = 0;
  unsigned framebuffer_ = 0;
  unsigned picture_ = 0;
  Size size_{};
};

}  // namespace depthwall
