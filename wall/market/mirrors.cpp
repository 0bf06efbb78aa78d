#include "wall/market/mirrors.hpp"

#include "common/market/places.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kLandingBytes = stage::kLandingWords * sizeof(Word);

}  // namespace

Mirrors::Mirrors(stage::Stager& stager) : stager_(stager) {
  if (stager.backend().is_gpu())
    pool_ = std::make_shared<BlockPool>(stager.backend(), Placement::kPinned, kLandingBytes, std::size_t{4} << 30);
}

// The CPU has stored a frame before its bytes go, so it borrows them.
Block Mirrors::keep(ByteView part) {
  if (part.empty() || part.size() > kLandingBytes) return {};
  if (!pool_) return {{std::shared_ptr<u8>(), const_cast<u8*>(part.data())}, part.size()};
  Block block = pool_->take(part.size());
  if (block) block.write(part.data());
  return block;
}

Mirrors::Entry& Mirrors::entry_of(const VenueImage& image) {
  Entry& entry = entries_[&image];
  if (entry.memory == nullptr) {
    entry.refusal = stager_.allocate(Placement::kPinned, sizeof(u32)).as<u32>();
    entry.memory = &stager_.allocate(Placement::kSparse, sizeof(stage::Mirror));
  }
  return entry;
}

void Mirrors::want(const VenueImage& image, std::span<const u32> symbols) {
  Entry& entry = entry_of(image);
  assign_places(entry.deep_symbols, {symbols.begin(), symbols.end()});
  stager_.send(stage::CommandKind::kKeepDepth, stage::KeepDepth{entry.memory->as<stage::Mirror>(), entry.deep_symbols});
}

void Mirrors::store(const VenueImage& image, const FrameHeader& header, const Block& summaries, const Block& depth) {
  const bool is_snapshot = header.kind == FrameKind::kSnapshot;
  const u64 bytes = header.bytes_of(kSummaryPart) + header.bytes_of(kDepthPart);
  if (bytes == 0 && !is_snapshot) return;
  Entry& entry = entry_of(image);
  if (is_snapshot) entry.snapshots = (entry.snapshots + 1) & 0xFFFFFF;
  const auto words_in = [](const Block& part) { return static_cast<u32>(part.size / sizeof(Word)); };
  const auto first_of = [](const Block& part) { return reinterpret_cast<const Word*>(part.data.get()); };
  stager_.send(stage::CommandKind::kStoreFrame,
               stage::StoreFrame{entry.memory->as<stage::Mirror>(),
                                 entry.refusal,
                                 ++frames_,
                                 entry.snapshots,
                                 is_snapshot,
                                 bytes == summaries.size + depth.size && bytes <= kLandingBytes,
                                 header.info.depth,
                                 ladder_room(header.info.depth),
                                 {first_of(summaries), first_of(depth)},
                                 {words_in(summaries), words_in(depth)},
                                 {header.part_checksums[kSummaryPart], header.part_checksums[kDepthPart]},
                                 header.rows});
  if (summaries) stager_.hold(summaries);
  if (depth) stager_.hold(depth);
  is_snapshot ? stager_.finish() : stager_.flush();
}

void Mirrors::read(const VenueImage& image, stage::Mirror& copy) {
  stager_.finish();
  entry_of(image).memory->read(&copy, sizeof copy);
}

std::string_view Mirrors::fault_in(const VenueImage& image) const {
  const auto found = entries_.find(&image);
  if (found == entries_.end()) return {};
  const u32 refusal = handoff::acquire(*found->second.refusal);
  if (refusal >> 8 != found->second.snapshots || refusal == 0) return {};
  return (refusal & 0xFF) == stage::kRefusedChecksum ? kFailedChecksum : kOutOfRange;
}

}  // namespace depthwall
