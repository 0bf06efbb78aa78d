// Puts events in a feed's words.
#pragma once

#include <memory>

#include "common/core/bytes.hpp"
#include "tools/sim/event.hpp"

namespace depthwall::sim {

// Midnight in New York before the simulated day, 2 January 2026.
inline constexpr Nanos kMidnightUnix = 1'767'330'000 * kSecond;

// Each call appends whole blocks, a length and a message each, and returns how many.
class Encoder {
 public:
  static constexpr u32 kBlocksMax = 2;  // For one event.

  virtual ~Encoder() = default;

  virtual u32 encode(const Event& event, Bytes& out) = 0;
  virtual u32 encode_end_of_day(Nanos time, Bytes& out) = 0;
};

std::unique_ptr<Encoder> make_encoder(Feed feed, u32 symbols, u64 market_seed);

}  // namespace depthwall::sim
