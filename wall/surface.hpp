// An OpenGL 4.5 context, current on the thread that opened it, with or without a window.
#pragma once

#include <memory>

#include "common/core/backend.hpp"

namespace depthwall {

struct Size {
  int width;
  int height;

  bool operator==(const Size&) const = default;
};

class Surface {
 public:
  virtual ~Surface() = default;

  // Shows a framebuffer's picture, and handles the window's events.
  virtual void present(unsigned /*framebuffer*/, Size /*size*/) {}
  [[nodiscard]] virtual bool was_closed() const { return false; }
  [[nodiscard]] virtual Size size() const = 0;
};

bool has_display();
std::unique_ptr<Surface> open_window(Size size, bool vsync);

// On the backend's GPU when EGL offers it.
std::unique_ptr<Surface> open_headless(Size size, const Backend& backend);

}  // namespace depthwall
