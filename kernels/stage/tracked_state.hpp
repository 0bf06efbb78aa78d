// The host's WallState, with a note of the cache lines that have changed, so that only those cross the bus.
#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

// A ladder that the stager reads from its own backend's memory.
struct Loan {
  u64 offset;  // Of the Ladder in the state.
  const Level* levels;
  const u32* count;
};

inline constexpr u32 kLoansMax = kSymbolsShownMax * kMergedVenuesMax * 2;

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

  // Until end_loans(). The host's copy is spoilt, so that whatever is next set there counts as a change.
  void borrow(const Ladder& part, const Level* levels, const u32* count) {
    Ladder spoilt{};
    std::memset(&spoilt, 0xFF, sizeof spoilt);
    set(part, spoilt);
    loans_.push_back({static_cast<u64>(reinterpret_cast<const u8*>(&part) - reinterpret_cast<const u8*>(state_.get())),
                      levels, count});
  }

  void end_loans() { loans_.clear(); }
  [[nodiscard]] std::span<const Loan> loans() const { return loans_; }
  [[nodiscard]] std::span<const u32> changed_lines() const { return changed_; }

  void forget_changes() {
    for (const u32 line : changed_) is_changed_[line] = false;
    changed_.clear();
  }

 private:
  std::unique_ptr<WallState> state_ = std::make_unique<WallState>();
  std::vector<bool> is_changed_ = std::vector<bool>(kLines);
  std::vector<u32> changed_;
  std::vector<Loan> loans_;
};

// Copies one of a loan's levels.
DW_HD void take_loan(const Loan& loan, u32 level, Ladder& into) {
  const u32 count = lesser(*loan.count, kLevelsShownMax);
  if (level == 0) into.count = count;
  into.levels[level] = level < count ? loan.levels[level] : Level{};
}

}  // namespace depthwall::stage
