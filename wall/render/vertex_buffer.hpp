// The OpenGL buffer that staging writes primitives into. It is mapped once, for its whole life.
#pragma once

#include <optional>
#include <string_view>

#include "common/gpu/buffer.hpp"
#include "kernels/stage/primitive.hpp"

namespace depthwall {

// With a GPU backend it is CUDA's memory, imported by OpenGL. Where OpenGL runs on another device or cannot import,
// the kernel writes pinned memory and each frame is copied.
class VertexBuffer {
 public:
  VertexBuffer(const Backend& backend, u32 primitives, bool allow_sharing);
  VertexBuffer(const VertexBuffer&) = delete;
  VertexBuffer& operator=(const VertexBuffer&) = delete;
  ~VertexBuffer();

  // An address for the backend, which the host may not be able to read.
  [[nodiscard]] stage::Primitive* primitives() const { return primitives_; }
  [[nodiscard]] unsigned name() const { return buffer_; }
  [[nodiscard]] bool is_copied() const { return pinned_.has_value(); }
  [[nodiscard]] std::string_view path() const;

  // Call between staging and drawing.
  void flush(const stage::FrameShape& frame) const;

 private:
  bool share_with_gpu(const Backend& backend, std::size_t bytes);

  unsigned buffer_ = 0;
  unsigned memory_object_ = 0;
  std::shared_ptr<void> shared_;
  std::optional<Buffer> pinned_;
  stage::Primitive* primitives_ = nullptr;
};

}  // namespace depthwall
