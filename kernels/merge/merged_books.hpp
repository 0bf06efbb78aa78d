// Every venue's published ladders in one backend's memory, with each symbol's best bid and offer over them.
#pragma once

#include <optional>

#include "kernels/merge/driver.hpp"

namespace depthwall::merge {

// One thread at a time, which must not hold a GpuPause.
class MergedBooks {
 public:
  explicit MergedBooks(const Backend& backend);

  void apply(const Batch& batch);

  // How many symbols are locked, or crossed.
  [[nodiscard]] u32 symbols(Crossing crossing) const { return tallies_.by_crossing[static_cast<u32>(crossing)]; }

  // By row.
  [[nodiscard]] std::vector<Top> tops() const;

  // In the backend's memory. Valid until the venue restarts.
  [[nodiscard]] const VenueTables& tables(u32 venue) const { return view_.venues[venue]; }

 private:
  void restart(u32 venue, u32 depth);

  Backend backend_;
  Buffer rows_;
  Buffer touched_;
  Buffer counters_;
  std::array<std::optional<Buffer>, kMergedVenuesMax> ladders_;
  std::array<std::optional<Buffer>, kMergedVenuesMax> indexes_;
  View view_;
  Tallies tallies_{};
  std::unique_ptr<Driver> driver_;
};

}  // namespace depthwall::merge
