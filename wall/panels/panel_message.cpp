#include "wall/panels/panel_message.hpp"

#include <algorithm>

#include "common/core/gpu_memory.hpp"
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
  const u64 body =
      u64{message.overlay_marks} * sizeof(stage::Mark) + (message.kind == Kind::kFrame ? message.shape.bytes() : 0);
  const bool is_whole = bytes.size() == sizeof message + body && message.overlay_shapes <= message.overlay_marks;
  if (!is_whole || message.shape.bytes() > stage::kFrameMarks * sizeof(stage::Mark)) return {};
  return message;
}

void FrameStore::read(void* into, std::size_t bytes) const {
  if (backend.is_gpu()) {
    copy_with_gpu(backend.gpu, into, marks, bytes);
  } else {
    std::memcpy(into, marks, bytes);
  }
}

void FrameStore::write(ByteView bytes) const {
  if (backend.is_gpu()) {
    copy_with_gpu(backend.gpu, marks, bytes.data(), bytes.size());
  } else {
    std::memcpy(marks, bytes.data(), bytes.size());
  }
}

}  // namespace depthwall
