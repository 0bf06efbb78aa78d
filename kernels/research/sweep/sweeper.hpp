// Backtests many settings of one strategy at once, on ticks that stay in the backend's memory.
#pragma once

#include <memory>
#include <optional>

#include "common/gpu/backend.hpp"
#include "kernels/research/ticks/tick.hpp"

namespace depthwall::sweep {

inline constexpr u32 kConfigurationsMax = 100'000;
inline constexpr u32 kLookbackMax = 10'000;
inline constexpr u32 kSharesMax = 1'000'000;
inline constexpr u32 kSessionDaysMax = 8;

struct Settings {
  i64 threshold;  // In thousandths of the strategy's unit.
  u32 lookback;   // Ticks.
  u32 shares;
  Nanos latency;
};

struct Plan {
  std::string strategy = "spread";
  std::vector<Settings> grid;
  Millionths fee = 0;          // For each share.
  Nanos start = 0;             // Nothing trades earlier, and minutes are counted from here.
  std::optional<Nanos> split;  // By default, the minute two thirds of the way through the ticks.
};

// Money is in millionths of a dollar, after fees.
struct Result {
  u64 trades;
  u64 shares;
  i64 pnl;
  i64 max_drawdown;
  i64 in_sample_pnl;

  [[nodiscard]] i64 out_of_sample_pnl() const { return pnl - in_sample_pnl; }

  bool operator==(const Result&) const = default;
};

inline constexpr int kSwingShift = 24;
inline constexpr u64 kSwingMax = u64{1} << (63 - kSwingShift);

// What it takes to add another day's result to this one.
struct Extremes {
  i64 peak;  // Of the minutes' marks, and of zero.
  i64 trough;
  u64 swing;  // The sizes of all gains and losses together, each rounded up to a unit of 2^kSwingShift.
};

// Throws if sums with this swing might not fit in 64 bits.
void require_fit(u64 swing);

enum class Sample : u8 { kIn, kOut, kBoth };  // The side of the split on which a day lies.

struct Outcome {
  std::vector<Result> results;  // In the grid's order.
  Nanos split;
  Nanos first_tick;  // That could be traded; the end if none could.
  u64 ticks;
  u32 symbols;  // The most in one session.
  u32 sessions;
  bool has_tradable_tick;
  std::vector<Extremes> extremes;

  static Outcome of_no_ticks(std::size_t configurations);

  // Adds a later day's results and counts, and leaves the times.
  void append(const Outcome& day, Sample sample);
};

class Sweeper {
 public:
  virtual ~Sweeper() = default;

  // One trading day's ticks, five levels deep. Throws if they go on for over kSessionDaysMax.
  virtual void take(const ticks::TickRows& rows) = 0;

  // A session ended at `end`, and another follows. Positions keep their last marks, and all starts again flat.
  virtual void restart(Nanos end) = 0;

  // Orders that would arrive after `end` are dropped. Throws if a sum might not fit in 64 bits.
  virtual Outcome finish(Nanos end) = 0;
};

std::unique_ptr<Sweeper> make_cpu_sweeper(const Backend& backend, const Plan& plan);
std::unique_ptr<Sweeper> make_gpu_sweeper(const Backend& backend, const Plan& plan);

inline std::unique_ptr<Sweeper> make_sweeper(const Backend& backend, const Plan& plan) {
  return backend.is_gpu() ? make_gpu_sweeper(backend, plan) : make_cpu_sweeper(backend, plan);
}

}  // namespace depthwall::sweep
