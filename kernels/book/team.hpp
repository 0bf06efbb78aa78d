// A team is the lanes that work on one packet or one book together: a warp on the GPU, a single lane on the CPU.
//
// Every team has kLanes, lane(), scratch(), and these, which all its lanes must call together:
//   sync()                 makes each lane's writes visible to the others
//   votes(flag)            a bit for each lane whose flag is set
//   from_lane(value, n)    lane n's value
//   lanes_with(value)      a bit for each lane whose value is this one's; only for a stream
//   stage(bytes, length)   a packet, somewhere quick to read
//   stage_own(...)         the same for a different small packet in each lane
#pragma once

#include "common/market/table.hpp"
#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

inline constexpr u32 kLanesMax = 32;
inline constexpr u32 kSmallPacketBytes = 113;  // Fits eight 16-byte blocks at any alignment.
inline constexpr u32 kNewLevelsMax = 64;

struct NewLevels {
  std::array<Level, kNewLevelsMax> found;
  std::array<u32, kNewLevelsMax> found_places;
  std::array<Level, kNewLevelsMax> sorted;
  std::array<u32, kNewLevelsMax> places;
};

struct LadderDraft {
  std::array<bool, kWideDepth> is_kept;  // By slot.
  std::array<u32, kWideDepth> entering;  // Places in the pool.
  Level best;
  Millionths worst;
};

struct NearLevels {
  Level best;
  Level last;  // That a full ladder has room for.
  u32 last_place;
  Millionths last_but_one;
};

struct Publishing {
  LadderDraft ladder;
  Delta delta;  // The rest are for a stream.
  NearLevels near;
  std::array<bool, kDepthMax> has_changed;
};

union alignas(16) TeamScratch {
  std::array<u8, std::size_t{kLanesMax} * 144> packets;  // 128 bytes a lane, staggered across shared-memory banks.
  NewLevels new_levels;
  Publishing publishing;
  std::array<u32, kFanOut> picked_rows;
};

template <class Team>
DW_HD Slot& staged_slot(Team& team, u32 number) {
  return *reinterpret_cast<Slot*>(team.scratch().packets.data() + number * (sizeof(TeamScratch::packets) / kLanesMax));
}

DW_HD u32 bits_set(u32 mask) {
#ifdef __CUDA_ARCH__
  return __popc(mask);
#else
  return mask < 2 ? mask : __builtin_popcount(mask);
#endif
}

// The mask must not be zero.
DW_HD u32 lowest_bit(u32 mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return __builtin_ctz(mask);
#endif
}

struct Tally {
  u32 before;  // Among lower lanes.
  u32 total;
};

template <class Team>
DW_HD Tally tally(Team& team, bool flag) {
  const u32 votes = team.votes(flag);
  return {bits_set(votes & ((1U << team.lane()) - 1)), bits_set(votes)};
}

template <class Team>
DW_HD u64 team_max(Team& team, u64 value) {
  for (u32 distance = Team::kLanes / 2; distance > 0; distance /= 2) {
    value = greater(value, team.from_lane(value, team.lane() ^ distance));
  }
  return value;
}

template <class Team, class Number>
DW_HD Number team_sum(Team& team, Number value) {
  for (u32 distance = Team::kLanes / 2; distance > 0; distance /= 2)
    value += team.from_lane(value, team.lane() ^ distance);
  return value;
}

}  // namespace depthwall::book
