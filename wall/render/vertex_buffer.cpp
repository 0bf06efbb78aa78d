#include "wall/render/vertex_buffer.hpp"

#include <glad/gl.h>

#include <algorithm>
#include <array>

#include "common/base/error.hpp"
#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

bool draws_on(const Backend& backend) {
  if (GLAD_GL_EXT_memory_object == 0 || GLAD_GL_EXT_memory_object_fd == 0) return false;
  GLint devices = 0;
  glGetIntegerv(GL_NUM_DEVICE_UUIDS_EXT, &devices);
  if (devices != 1) return false;  // A context that spans GPUs may import only memory that spans the same ones.
  std::array<GLubyte, GL_UUID_SIZE_EXT> uuid{};
  glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
  std::string own = "GPU";
  for (const GLubyte byte : uuid) own += fmt::format("{:02x}", byte);
  std::string theirs = backend.uuid;
  std::erase(theirs, '-');
  return own == theirs;
}

}  // namespace

VertexBuffer::VertexBuffer(const Backend& backend, u32 primitives, bool allow_sharing) {
  const std::size_t bytes = primitives * sizeof(stage::Primitive);
  if (backend.is_gpu() && allow_sharing && draws_on(backend) && share_with_gpu(backend, bytes)) return;
  glCreateBuffers(1, &buffer_);
  const auto size = static_cast<GLsizeiptr>(bytes);
  if (backend.is_gpu()) {
    glNamedBufferStorage(buffer_, size, nullptr, GL_DYNAMIC_STORAGE_BIT);
    if (const GLenum error = glGetError(); error != GL_NO_ERROR)
      throw Failure("OpenGL cannot make the vertex buffer (error {:#x})", error);
    primitives_ = pinned_.emplace(backend, Placement::kPinned, bytes).as<stage::Primitive>();
    return;
  }
  // A lead panel reads its frames back, to send them.
  constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  glNamedBufferStorage(buffer_, size, nullptr, kAccess);
  primitives_ = static_cast<stage::Primitive*>(glMapNamedBufferRange(buffer_, 0, size, kAccess));
  if (primitives_ != nullptr) return;
  const GLenum error = glGetError();
  throw Failure("OpenGL cannot map the vertex buffer ({})",
                error == GL_OUT_OF_MEMORY ? "out of memory" : fmt::format("error {:#x}", error));
}

// CUDA's older interop is not used: drawing from a buffer while CUDA has it mapped is undefined there.
bool VertexBuffer::share_with_gpu(const Backend& backend, std::size_t bytes) {
  std::optional<ExportedMemory> exported = allocate_exported(backend.gpu, bytes);
  if (!exported) return false;
  glCreateMemoryObjectsEXT(1, &memory_object_);
  glImportMemoryFdEXT(memory_object_, exported->bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, exported->handle.get());
  if (glGetError() != GL_NO_ERROR) return false;
  exported->handle.release();  // OpenGL owns it now.
  glCreateBuffers(1, &buffer_);
  glNamedBufferStorageMemEXT(buffer_, static_cast<GLsizeiptr>(bytes), memory_object_, 0);
  if (glGetError() != GL_NO_ERROR) {
    glDeleteBuffers(1, &buffer_);
    return false;
  }
  shared_ = std::move(exported->memory);
  primitives_ = static_cast<stage::Primitive*>(shared_.get());
  return true;
}

VertexBuffer::~VertexBuffer() {
  glDeleteBuffers(1, &buffer_);
  if (memory_object_ != 0) glDeleteMemoryObjectsEXT(1, &memory_object_);
}

std::string_view VertexBuffer::path() const {
  if (shared_) return "written in place by the kernel";
  return pinned_ ? "written by the kernel and copied" : "written in place by the CPU";
}

void VertexBuffer::flush(const stage::FrameShape& frame) const {
  if (pinned_) glNamedBufferSubData(buffer_, 0, static_cast<GLsizeiptr>(frame.bytes()), primitives_);
}

}  // namespace depthwall
