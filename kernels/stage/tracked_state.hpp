// The host's WallState, with a note of the cache lines that have changed, so that only those cross the bus.
#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

class TrackedState {
 public:
  static constexpr std::size_t kLineBytes = 64;
  static constexpr std::size_t kLines = sizeof(WallState) / kLineBytes;

  [[nodiscard]] const WallState& operator*() const { return *state_; }
  [[nodiscard]] const WallState* operator->() const { return state_.get(); }

  // `part` lies inside the state.
  template <class Part>
  void set(const Part& part, const Part& value) {
    auto* whole = reinterpret_cast<u8*>(state_.get());
    const auto* from = reinterpret_cast<const u8*>(&value);
    const std::size_t first = reinterpret_cast<const u8*>(&part) - whole;
    for (std::size_t at = first; at < first + sizeof(Part);) {
      const std::size_t line = at / kLineBytes;
      const std::size_t length = lesser((line + 1) * kLineBytes, first + sizeof(Part)) - at;
      if (std::memcmp(whole + at, from + (at - first), length) != 0) {
        std::memcpy(whole + at, from + (at - first), length);
        if (!is_changed_[line]) changed_.push_back(static_cast<u32>(line));
        is_changed_[line] = true;
      }
      at += length;
    }
  }

  [[nodiscard]] std::span<const u32> changed_lines() const { return changed_; }

  void forget_changes() {
    for (const u32 line : changed_) is_changed_[line] = false;
    changed_.clear();
  }

 private:
  std::unique_ptr<WallState> state_ = std::make_unique<WallState>();
  std::vector<bool> is_changed_ = std::vector<bool>(kLines);
  std::vector<u32> changed_;
};

}  // namespace depthwall::stage
