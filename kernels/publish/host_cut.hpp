// Cuts from a table in host memory, on the calling thread.
#pragma once

#include <vector>

#include "common/market/venue_image.hpp"
#include "kernels/book/cpu/single_lane.hpp"
#include "kernels/publish/cut.hpp"

namespace depthwall::publish {

// A job with too little room is only counted.
inline std::vector<CutResult> cut_image(const VenueImage& image, std::span<const CutJob> jobs) {
  book::SingleLane lane;
  const auto count = static_cast<u32>(jobs.size());
  const CutSource source{&image.table(), image.version, image.logged};
  std::vector<CutResult> counted(count);
  std::vector<CutResult> written(count);
  count_rows(lane, source, jobs.data(), count, counted.data());
  write_rows(lane, source, jobs.data(), count, counted.data(), written.data());
  for (u32 job = 0; job < count; ++job) counted[job].checksum = written[job].checksum;
  return counted;
}

}  // namespace depthwall::publish
