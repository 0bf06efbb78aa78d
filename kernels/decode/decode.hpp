// Picks a feed's decoder.
#pragma once

#include "kernels/decode/iex_deep.hpp"
#include "kernels/decode/itch.hpp"

namespace depthwall {

DW_HD Message decode(Feed feed, const u8* bytes, u32 length) {
  return feed == Feed::kItch ? itch::decode(bytes, length) : iex_deep::decode(bytes, length);
}

}  // namespace depthwall
