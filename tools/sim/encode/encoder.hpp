// Puts events in a feed's words.
#pragma once

#include <memory>

#include "common/base/bytes.hpp"
#include "tools/sim/event.hpp"
#include "tools/sim/trading_day.hpp"

namespace depthwall::sim {

// For one channel. Each call appends whole blocks, as a packet holds them, and returns how many.
class Encoder {
 public:
  static constexpr u32 kBlocksMax = 2;  // For one event of DEEP.

  virtual ~Encoder() = default;

  virtual u32 encode(const Event& event, Bytes& out) = 0;
  virtual u32 encode_end_of_day(Nanos time, Bytes& out) = 0;
};

struct EncoderConfig {
  u32 symbols;
  u64 market_seed;
  u32 channel = 0;  // It has the symbols that are equal to this, modulo the next.
  u32 channels = 1;
  TradingDay day;
  bool is_itch_5_2 = false;
};

inline constexpr u8 kPillarProduct = 11;

std::unique_ptr<Encoder> make_itch_encoder(const EncoderConfig& config);
std::unique_ptr<Encoder> make_iex_encoder(Feed feed, const EncoderConfig& config);
std::unique_ptr<Encoder> make_pitch_encoder(const EncoderConfig& config);
std::unique_ptr<Encoder> make_pillar_encoder(const EncoderConfig& config);

inline std::unique_ptr<Encoder> make_encoder(Feed feed, const EncoderConfig& config) {
  switch (feed) {
    case Feed::kItch: return make_itch_encoder(config);
    case Feed::kPitch: return make_pitch_encoder(config);
    case Feed::kPillar: return make_pillar_encoder(config);
    default: return make_iex_encoder(feed, config);
  }
}

}  // namespace depthwall::sim
