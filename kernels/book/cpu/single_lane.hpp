// The CPU's team: one lane. It is also an executor for cuts, whose items it takes in turn.
#pragma once

#include "kernels/book/engine_view.hpp"
#include "kernels/book/team.hpp"

namespace depthwall::book {

class SingleLane {
 public:
  using Team = SingleLane;
  static constexpr u32 kLanes = 1;

  static u32 teams() { return 1; }
  static u32 lane() { return 0; }
  static void sync() {}
  static u32 votes(bool flag) { return flag ? 1 : 0; }
  template <class T>
  static T from_lane(const T& value, u32 /*lane*/) {
    return value;
  }
  static const u8* stage(const u8* bytes, u32 /*length*/) { return bytes; }
  static const u8* stage_own(const u8* bytes, u32 /*length*/) { return bytes; }
  TeamScratch& scratch() { return scratch_; }

  template <class Work>
  void for_each_team(u32 items, const Work& work) {
    for (u32 i = 0; i < items; ++i) work(*this, i);
  }

 private:
  TeamScratch scratch_{};
};

}  // namespace depthwall::book
