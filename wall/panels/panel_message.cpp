#include "wall/panels/panel_message.hpp"

#include <algorithm>

#include "common/gpu/gpu_memory.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall {

std::shared_ptr<Bytes> PanelMessage::encode(ByteView body, std::size_t spare) const {
  auto bytes = std::make_shared<Bytes>(sizeof *this + body.size() + spare);
  std::memcpy(bytes->data(), this, sizeof *this);
  std::ranges::copy(body, bytes->data() + sizeof *this);
  return bytes;
}

std::optional<PanelMessage> PanelMessage::decode(ByteView bytes) {
  PanelMessage message{};
  if (bytes.size() < sizeof message) return {};
  std::memcpy(&message, bytes.data(), sizeof message);
  if (message.version != kPanelVersion) return {};
  if (message.kind != Kind::kFrame && message.kind != Kind::kFrameByNccl) return message;
  const u64 body = u64{message.overlay_primitives} * sizeof(stage::Primitive) +
                   (message.kind == Kind::kFrame ? message.shape.bytes() : 0);
  const bool is_whole = bytes.size() == sizeof message + body && message.overlay_shapes <= message.overlay_primitives;
  if (!is_whole || message.shape.bytes() > stage::kFramePrimitives * sizeof(stage::Primitive)) return {};
  return message;
}

void FrameStore::read(void* into, std::size_t bytes) const {
  if (backend.is_gpu()) {
    copy_with_gpu(backend.gpu, into, primitives, bytes);
  } else {
    std::memcpy(into, primitives, bytes);
  }
}

void FrameStore::write(ByteView bytes) const {
  if (backend.is_gpu()) {
    copy_with_gpu(backend.gpu, primitives, bytes.data(), bytes.size());
  } else {
    std::memcpy(primitives, bytes.data(), bytes.size());
  }
}

}  // namespace depthwall
