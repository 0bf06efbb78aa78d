// Whoever follows a venue as it changes: a server, an aggregator or a wall.
#pragma once

#include "common/market/venue_image.hpp"

namespace depthwall {

class RowStore;

class VenueListener {
 public:
  virtual ~VenueListener() = default;

  // With one, its images are left without summaries and depth.
  virtual RowStore* row_store() { return nullptr; }

  // The image was replaced whole: pointers to its symbols are void.
  virtual void on_snapshot(const VenueImage& image, Nanos now) = 0;

  // The image already includes the changes, of which a change of state has none.
  virtual void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) = 0;
};

}  // namespace depthwall
