#include "tools/sim/fair_price.hpp"

namespace depthwall::sim {

std::string symbol_name(u32 symbol) {
  constexpr u32 kNames = 26 * 26 * 26 * 26;
  auto number = static_cast<u32>((u64{symbol} * 282'427 + 187'309) % kNames);  // The factor is coprime with 26.
  std::string name;
  for (int i = 0; i < 4; ++i, number /= 26) name += static_cast<char>('A' + number % 26);
  return name;
}

// Waves of noise whose size grows with the root of their length, as a random walk's moves do. Unlike a walk it can be
// read at any time, without the steps before.
WirePrice fair_price(u64 market_seed, u32 symbol, Nanos time) {
  const u64 stream = scramble(scramble(market_seed) + symbol);
  const auto base = static_cast<i64>(200'000 + stream % 1'600'000);
  const i64 millisecond = time / kMillisecond;
  i64 parts_per_million = 0;
  i64 size = 120;
  for (int wave = 12; wave < 25; ++wave, size = size * 181 / 128) {
    const auto knot = [&](i64 index) { return static_cast<i64>(scramble(stream + index * 32 + wave) >> 53) - 1024; };
    const i64 length = i64{1} << wave;
    const i64 into = millisecond % length;
    const i64 height = knot(millisecond / length) * (length - into) + knot(millisecond / length + 1) * into;
    parts_per_million += height * size / 1024 / length;
  }
  return static_cast<WirePrice>(base + base * parts_per_million / 1'000'000);
}

}  // namespace depthwall::sim
