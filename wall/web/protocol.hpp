// What the page and the wall say over the WebSocket. page/stream.js is the other end.
//
// The page asks for each frame, so none queue up behind a slow one. A frame says when it was staged, counted from that
// ask, so the page knows its age without comparing the two hosts' clocks.
#pragma once

#include <string_view>
#include <type_traits>

#include "common/base/portable.hpp"

namespace depthwall::web {

inline constexpr const char* kFramesPath = "/frames";

inline constexpr std::string_view kFirstAsk = "watch ";  // And then the token, if there is one.
inline constexpr std::string_view kNextAsk = "next";
inline constexpr std::size_t kAskBytesMax = 256;

// The code with which the wall closes a connection. The page shows the words that come with it.
enum class Refusal : u16 { kBadAsk = 4400, kToken = 4401, kFull = 4429 };

// Little-endian. A zlib stream follows: the staged frame, and then the overlay's primitives.
struct FrameHeader {
  u32 edition;                       // Of the page that can draw it.
  std::int32_t staged_after_ask_ms;  // From when the ask arrived; negative if the frame is the older.
  u32 width;
  u32 height;
  u32 grids;
  u32 first_shape;  // The glyphs follow the shapes, and the overlay follows them.
  u32 shapes;
  u32 glyphs;
  u32 overlay_shapes;
  u32 overlay_glyphs;
};
static_assert(sizeof(FrameHeader) == 40 && std::has_unique_object_representations_v<FrameHeader>);

}  // namespace depthwall::web
