// A saved screenshot.
#pragma once

#include <stb_image.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall::test {

struct Picture {
  struct Area {
    int x;
    int y;
    int width;
    int height;
  };

  explicit Picture(const std::string& path) {
    u8* bytes = stbi_load(path.c_str(), &width, &height, nullptr, 4);
    if (bytes == nullptr) throw std::runtime_error(path + " is not a picture");
    pixels.resize(static_cast<std::size_t>(width) * height);
    const u8* at = bytes;
    for (u32& pixel : pixels) {
      pixel = u32{at[0]} << 24 | u32{at[1]} << 16 | u32{at[2]} << 8 | at[3];
      at += 4;
    }
    stbi_image_free(bytes);
  }

  [[nodiscard]] std::vector<u32> crop(const Area& area) const {
    std::vector<u32> part;
    for (int y = area.y; y < area.y + area.height; ++y) {
      for (int x = area.x; x < area.x + area.width; ++x) part.push_back(pixels.at(y * width + x));
    }
    return part;
  }

  int width = 0;
  int height = 0;
  std::vector<u32> pixels;  // 0xRRGGBBAA
};

}  // namespace depthwall::test
