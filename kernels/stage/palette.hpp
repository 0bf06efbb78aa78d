// The wall's colours: a near-black ground, one hue for each side, and amber for anything to be wary of.
#pragma once

#include "common/core/records.hpp"
#include "kernels/stage/mark.hpp"

namespace depthwall::stage {

inline constexpr Colour kGround = 0x07090DFF;
inline constexpr Colour kPaneGround =
    0x10151CFF;  // The picture is cleared to this, which is far cheaper than drawing it.
inline constexpr Colour kGrid = 0x1E2631FF;
inline constexpr Colour kInk = 0xEDF1F6FF;
inline constexpr Colour kQuietInk = 0x8F9BABFF;
inline constexpr Colour kRising = 0x3CC29AFF;
inline constexpr Colour kFalling = 0xF0706BFF;
inline constexpr Colour kTrend = 0x7FB4FFFF;
inline constexpr Colour kWarning = 0xF5B642FF;

DW_HD Colour with_alpha(Colour colour, u32 alpha) { return (colour & 0xFFFFFF00) | alpha; }
DW_HD Colour colour_of(Side side) { return side == kBid ? Colour{kRising} : Colour{kFalling}; }

DW_HD Colour colour_of(State state) {
  if (state == State::kLive) return kRising;
  return state == State::kClosed ? Colour{kQuietInk} : Colour{kWarning};
}

// Tells venues apart within a depth bar. The strip shows the same shade beside each name.
DW_HD Colour venue_shade(Colour hue, u32 venue) { return with_alpha(hue, 0xB4 - 0x32 * (venue % 3)); }

}  // namespace depthwall::stage
