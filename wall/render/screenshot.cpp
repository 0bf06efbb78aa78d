#include "wall/render/screenshot.hpp"

#include <stb_image_write.h>

#include "common/service/output_file.hpp"

namespace depthwall {

void Screenshot::save_png(const std::string& path) const {
  if (size.width <= 0 || size.height <= 0 || std::max(size.width, size.height) > kPictureMax ||
      rgb.size() != std::size_t{3} * size.width * size.height) {
    throw Failure("{} bytes are not a {}x{} picture", rgb.size(), size.width, size.height);
  }
  std::string png;
  const auto keep = [](void* out, void* data, int bytes) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), bytes);
  };
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png_to_func(keep, &png, size.width, size.height, 3, rgb.data(), 0) == 0)
    throw Failure("cannot write {}: too little memory to pack a {}x{} picture", path, size.width, size.height);
  OutputFile file(path == "-" ? "./-" : path);
  file.write(png);
  file.close();
}

}  // namespace depthwall
