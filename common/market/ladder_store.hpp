// Every published ladder of a venue, and their checksum. Its speed is set by the cache lines that a delta touches.
#pragma once

#include <vector>

#include "common/gpu/buffer.hpp"
#include "common/market/ladder_pair.hpp"

namespace depthwall {

class LadderStore {
 public:
  // Stays where it is for the store's life.
  [[nodiscard]] const LadderPair& pair(u16 symbol) const { return pairs_.as<LadderPair>()[symbol]; }

  // False when a level does not fit. A symbol's first delta fixes its depth.
  bool apply(std::span<const LevelDelta> deltas, u32 depth);

  // No symbol from this number on has had a delta.
  [[nodiscard]] u32 symbols_end() const { return symbols_end_; }

  [[nodiscard]] u64 checksum() const { return checksum_; }

 private:
  Level* take_room(u32 levels);

  Buffer pairs_ = Buffer::of<LadderPair>({}, Placement::kPinned, kSymbolsMax);
  std::vector<Buffer> blocks_;
  std::span<Level> unused_;
  u64 checksum_ = 0;
  u32 symbols_end_ = 0;
};

}  // namespace depthwall
