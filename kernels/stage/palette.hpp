// The wall's colours: a near-black ground, and blue against orange, which every common colour blindness tells apart.
#pragma once

#include "common/market/records.hpp"
#include "kernels/stage/primitive.hpp"

namespace depthwall::stage {

inline constexpr Colour kGround = 0x080B10FF;
inline constexpr Colour kHeaderGround = 0x161C26FF;
inline constexpr Colour kGrid = 0x1E2631FF;
inline constexpr Colour kInk = 0xEDF1F6FF;
inline constexpr Colour kQuietInk = 0x97A3B3FF;
inline constexpr Colour kRising = 0x55AAF2FF;
inline constexpr Colour kFalling = 0xF2964BFF;
inline constexpr Colour kTrend = 0xD8D2F0FF;
inline constexpr Colour kWarning = 0xF5E04AFF;
inline constexpr Colour kAlarm = 0xFF6FB5FF;

DW_HD Colour with_alpha(Colour colour, u32 alpha) { return (colour & 0xFFFFFF00) | alpha; }
DW_HD Colour colour_of(Side side) { return side == kBid ? Colour{kRising} : Colour{kFalling}; }

DW_HD Colour colour_of_change(i64 change) {
  return change == 0 ? Colour{kQuietInk} : colour_of(change > 0 ? kBid : kAsk);
}

DW_HD Colour colour_of(State state) {
  if (state == State::kLive || state == State::kClosed) return kQuietInk;
  if (state == State::kHalted) return kInk;
  return state == State::kStale ? Colour{kAlarm} : Colour{kWarning};
}

// Recovering and incomplete share a colour, and one is filled.
DW_HD bool is_filled(State state) {
  return state == State::kStale || state == State::kIncomplete || state == State::kHalted;
}

// Tells venues apart within a depth bar. The strip shows the same shade beside each name.
DW_HD Colour venue_shade(Colour hue, u32 venue) { return with_alpha(hue, 0xB0 - 0x2E * (venue % 3)); }

}  // namespace depthwall::stage
