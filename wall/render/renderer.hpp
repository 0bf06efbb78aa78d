// Draws a staged frame into an off-screen picture: its grids, then its shapes, then its glyphs.
#pragma once

#include <string>
#include <vector>

#include "kernels/stage/primitive.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall {

// Part of the canvas, from its top left.
struct Viewport {
  int x;
  int y;
  Size size;
};

// Primitives from the host, drawn over the frame.
struct Overlay {
  std::vector<stage::Primitive> primitives;  // The shapes, then the glyphs.
  u32 shapes = 0;
};

// Its OpenGL objects go with the context.
class Renderer {
 public:
  explicit Renderer(unsigned vertex_buffer);

  // Returns once the picture is complete, and the primitives may be written again.
  void draw(const stage::FrameShape& frame, const Overlay& overlay, const Viewport& viewport);

  [[nodiscard]] Screenshot screenshot() const;

  [[nodiscard]] unsigned framebuffer() const { return framebuffer_; }
  [[nodiscard]] static std::string device();

 private:
  void resize(Size size);

  unsigned grids_;
  unsigned shapes_;
  unsigned glyphs_;
  unsigned primitives_;
  unsigned overlay_buffer_ = 0;
  unsigned overlay_primitives_ = 0;
  unsigned framebuffer_ = 0;
  unsigned picture_ = 0;
  Size size_{};
};

}  // namespace depthwall
