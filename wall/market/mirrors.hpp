// The host's handle on the mirrors that the wall's kernel keeps: it passes frames on unread, and hears of refusals.
#pragma once

#include <map>

#include "common/market/row_store.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall {

class Mirrors final : public RowStore {
 public:
  explicit Mirrors(stage::Stager& stager);

  Block keep(ByteView part) override;
  void want(const VenueImage& image, std::span<const u32> symbols) override;
  void store(const VenueImage& image, const FrameHeader& header, const Block& summaries, const Block& depth) override;
  [[nodiscard]] std::string_view fault_in(const VenueImage& image) const override;

  // In the backend's memory.
  const stage::Mirror* mirror_of(const VenueImage& image) { return entry_of(image).memory->as<stage::Mirror>(); }
  // For checking it. This waits for the kernel.
  void read(const VenueImage& image, stage::Mirror& copy);
  // The number of the last frame that was passed on.
  [[nodiscard]] u64 frames() const { return frames_; }

 private:
  struct Entry {
    Buffer* memory = nullptr;
    u32* refusal = nullptr;
    u32 snapshots = 0;
    std::array<u32, kWantedSymbolsMax> deep_symbols{};
  };

  Entry& entry_of(const VenueImage& image);

  stage::Stager& stager_;
  std::shared_ptr<BlockPool> pool_;  // Only for a GPU.
  std::map<const VenueImage*, Entry> entries_;
  u64 frames_ = 0;
};

}  // namespace depthwall
