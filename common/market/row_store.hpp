// Where a wall's frames leave their summaries and depth: with its kernel, which checks them. The host reads neither.
#pragma once

#include "common/gpu/block_pool.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

// It has a mirror for each image, whose listings, states and trades go with the mirror's rows.
class RowStore {
 public:
  virtual ~RowStore() = default;

  // Puts a part that came in host memory where the kernel can read it. Empty if it is too large. Any thread.
  virtual Block keep(ByteView part) = 0;

  // The symbols whose depth is kept from now on.
  virtual void want(const VenueImage& image, std::span<const u32> symbols) = 0;
  virtual void store(const VenueImage& image, const FrameHeader& header, const Block& summaries,
                     const Block& depth) = 0;
  // Why it refused a frame, once it has got to it, which for a snapshot is at once. It then stores no other before a
  // snapshot.
  [[nodiscard]] virtual std::string_view fault_in(const VenueImage& image) const = 0;
};

}  // namespace depthwall
