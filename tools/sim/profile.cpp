#include "tools/sim/profile.hpp"

#include <algorithm>
#include <bit>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"

namespace depthwall::sim {

Profile Profile::scaled_by(u32 factor) const {
  constexpr u32 kSymbolsOfEveryFeed = 60'000;
  Profile scaled = *this;
  scaled.symbols = std::min(symbols * factor, kSymbolsOfEveryFeed);
  scaled.resting_orders *= factor;
  return scaled;
}

Profile Profile::fitted_to(u64 messages) const {
  Profile fitted = *this;
  if (messages / 4 >= resting_orders) return fitted;
  fitted.resting_orders = static_cast<u32>(messages / 4);
  fitted.symbols = static_cast<u32>(std::max<u64>(u64{symbols} * fitted.resting_orders / resting_orders, 1));
  return fitted;
}

Profile profile_named(const std::string& name) {
  if (name == "2019" || name == "hot") return {8900, 1'900'000, 13'000, {440, 430, 80, 25, 10, 5}, name == "hot"};
  if (name == "2025") return {12'102, 5'270'000, 27'800, {360, 340, 240, 23, 14, 8}, false};
  throw UsageError("--profile '{}' is unknown; use 2019, 2025 or hot", printable(name));
}

Load load_named(const std::string& name) {
  if (name == "steady") return Load::kSteady;
  if (name == "bursts") return Load::kBursts;
  if (name == "auction") return Load::kAuction;
  throw UsageError("--load '{}' is unknown; use steady, bursts or auction", printable(name));
}

u64 surge(Load load, u64 seed, Nanos elapsed) {
  if (load == Load::kAuction) return (elapsed + 800 * kMillisecond) % kSecond < 10 * kMillisecond ? 50 : 1;
  if (load == Load::kSteady) return 1;
  // A burst every 100 ms. Half last 1 ms, a quarter 2 ms, an eighth 4 ms, and so on up to 16.
  constexpr Nanos kPeriod = 100 * kMillisecond;
  const int doublings = std::countr_zero(scramble(seed + elapsed / kPeriod) | 16);
  return (elapsed + kPeriod / 2) % kPeriod < kMillisecond << doublings ? 10 : 1;
}

// The busiest 1, 10, 100 and 1,000 symbols have 0.8, 5, 22 and 70 percent of a day.
u64 activity_of(u32 rank, u32 symbols) {
  if (rank < 1) return 8'000'000;
  if (rank < 10) return 42'000'000 / 9;
  if (rank < 100) return 170'000'000 / 90;
  if (rank < 1000) return 480'000'000 / 900;
  return 300'000'000 / std::max(symbols - 1000, 900U);
}

}  // namespace depthwall::sim
