#include "common/market/ladder_store.hpp"

#include <utility>

#include "common/market/delta_group.hpp"

namespace depthwall {
namespace {

// The first is too small for a huge page, so that a venue with few symbols stays small.
constexpr std::size_t kFirstBlockBytes = std::size_t{1} << 20;
constexpr std::size_t kBlockBytes = std::size_t{32} << 20;

}  // namespace

Level* LadderStore::take_room(u32 levels) {
  if (unused_.size() < levels) {
    const Buffer& block =
        blocks_.emplace_back(Backend{}, Placement::kPinned, blocks_.empty() ? kFirstBlockBytes : kBlockBytes);
    unused_ = {block.as<Level>(), block.size() / sizeof(Level)};
  }
  return std::exchange(unused_, unused_.subspan(levels)).data();
}

[[gnu::flatten]] bool LadderStore::apply(std::span<const LevelDelta> deltas, u32 depth) {
  bool fitted = true;
  DeltaGroup passes(pairs_.as<LadderPair>());
  in_groups(deltas, [&](std::span<const LevelDelta> group) {
    for (const LevelDelta& delta : group) {
      LadderPair& pair = pairs_.as<LadderPair>()[delta.symbol];
      if (pair.room != nullptr) [[likely]]
        continue;
      pair.settle_in(take_room(2 * LadderPair::side_room(depth)), depth);
      symbols_end_ = std::max(symbols_end_, delta.symbol + 1U);
    }
    fitted &= passes.apply(group, checksum_);
  });
  return fitted;
}

}  // namespace depthwall
