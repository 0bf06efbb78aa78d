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

// Dark enough for white figures, and far apart under every common colour blindness. A letter goes with each.
inline constexpr Colour kLetterInk = 0xEDF1F6B0;
inline constexpr u32 kVenueColours = 6;
DW_HD Colour venue_colour(u32 place) {
  const std::array<Colour, kVenueColours> colours{0x692B87FF, 0x4E94A9FF, 0xAC7E05FF,
                                                  0xE55B62FF, 0x9879E4FF, 0x7B3106FF};
  return colours[place % kVenueColours];
}

// Of a depth bar in a pane that has one venue.
DW_HD Colour bar_colour(Side side) { return with_alpha(colour_of(side), 0xB0); }

}  // namespace depthwall::stage
