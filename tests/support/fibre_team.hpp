// A team whose lanes are fibres. Each runs alone up to its next meeting point, in a random order, so a missing sync()
// shows as a wrong book.
#pragma once

#include <ucontext.h>

#include <functional>
#include <random>

#include "common/base/bytes.hpp"
#include "kernels/book/team.hpp"

namespace depthwall::test {

inline constexpr u32 kTeamLanes = 4;

class Lane;

class Fibres {
 public:
  // Returns once every lane has done the work.
  void run(std::mt19937_64& random, const std::function<void(Lane&)>& work);

 private:
  friend class Lane;

  static void enter(int lane);

  ucontext_t scheduler_{};
  std::array<ucontext_t, kTeamLanes> lanes_{};
  std::array<Bytes, kTeamLanes> stacks_;
  std::array<std::array<u8, sizeof(Bar)>, kTeamLanes> posted_{};
  book::TeamScratch scratch_{};
  const std::function<void(Lane&)>* work_ = nullptr;
  u32 finished_ = 0;
};

class Lane {
 public:
  static constexpr u32 kLanes = kTeamLanes;

  Lane(Fibres& fibres, u32 lane) : fibres_(fibres), lane_(lane) {}

  [[nodiscard]] u32 lane() const { return lane_; }
  void sync() { swapcontext(&fibres_.lanes_[lane_], &fibres_.scheduler_); }
  book::TeamScratch& scratch() { return fibres_.scratch_; }
  static const u8* stage(const u8* bytes, u32 /*length*/) { return bytes; }
  static const u8* stage_own(const u8* bytes, u32 /*length*/) { return bytes; }

  template <class T>
  T from_lane(T value, u32 source) {
    return from_all(value)[source];
  }

  u32 votes(bool flag) { return lanes_among(from_all(flag), true); }
  u32 lanes_with(u32 value) { return lanes_among(from_all(value), value); }

 private:
  template <class T>
  std::array<T, kLanes> from_all(const T& value) {
    std::memcpy(fibres_.posted_[lane_].data(), &value, sizeof value);
    sync();
    std::array<T, kLanes> all;
    for (u32 lane = 0; lane < kLanes; ++lane)
      std::memcpy(static_cast<void*>(&all[lane]), fibres_.posted_[lane].data(), sizeof value);
    sync();
    return all;
  }

  template <class T>
  static u32 lanes_among(const std::array<T, kLanes>& all, T value) {
    u32 mask = 0;
    for (u32 lane = 0; lane < kLanes; ++lane) mask |= u32{all[lane] == value} << lane;
    return mask;
  }

  Fibres& fibres_;
  u32 lane_;
};

}  // namespace depthwall::test
