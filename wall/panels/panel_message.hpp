// What the panels of a wall say to one another over UCX. docs/formats.md describes the layout.
#pragma once

#include <memory>
#include <optional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"
#include "common/gpu/backend.hpp"
#include "wall/render/renderer.hpp"

namespace depthwall {

inline constexpr u32 kPanelVersion = 2;

// How long a panel may hold up a frame. It is then not waited for until it has drawn one in half the time.
inline constexpr Nanos kPanelWait = 100 * kMillisecond;

// A staged frame, which lies in the vertex buffer.
struct PanelFrame {
  u64 number = 0;
  stage::FrameShape shape{};
  Overlay overlay;
};

struct PanelMessage {
  enum class Kind : u8 {
    kJoin,       // To the lead. `number` is 1 to ask for NCCL, and the body is the token.
    kDrawn,      // To the lead, with how long the drawing took.
    kNcclReady,  // To the lead.
    kBeat,
    kHandover,     // The body is a control::Handover.
    kNcclOffer,    // The body is NCCL's id.
    kFrame,        // The body is the overlay, then the frame.
    kFrameByNccl,  // The body is the overlay.
    kShow,
  };

  Kind kind;
  std::array<u8, 3> reserved{};
  u32 version = kPanelVersion;
  u64 number = 0;
  Nanos spent = 0;
  stage::FrameShape shape{};
  u32 overlay_primitives = 0;
  u32 overlay_shapes = 0;

  // With `spare` bytes of room after the body.
  [[nodiscard]] std::shared_ptr<Bytes> encode(ByteView body = {}, std::size_t spare = 0) const;

  // Empty for anything but a whole message of this version, whose frame would fit the vertex buffer.
  static std::optional<PanelMessage> decode(ByteView bytes);
};
static_assert(sizeof(PanelMessage) == 48);

// The vertex buffer, which may be in memory that only the GPU can address.
struct FrameStore {
  Backend backend;
  stage::Primitive* primitives;

  void read(void* into, std::size_t bytes) const;
  void write(ByteView bytes) const;
};

}  // namespace depthwall
