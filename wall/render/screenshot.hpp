// A drawn picture in host memory.
#pragma once

#include <string>

#include "wall/render/surface.hpp"

namespace depthwall {

struct Screenshot {
  Size size;
  std::string rgb;  // Three bytes a pixel, rows from the bottom, as OpenGL gives them.

  void save_png(const std::string& path) const;
};

}  // namespace depthwall
