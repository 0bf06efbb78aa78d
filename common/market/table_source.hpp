// A venue's table as a publisher sees it: something that frames can be cut from.
#pragma once

#include <optional>
#include <span>

#include "common/gpu/backend.hpp"
#include "common/market/venue_head.hpp"

namespace depthwall {

// What lets the host cut a job from the rows that an engine has streamed.
struct HostJob {
  std::array<u32, kTableColumns> since;  // The changes that go with the job's versions.
  const WantedSymbols* wanted;           // In host memory.

  bool operator==(const HostJob&) const = default;
};

struct CutRequest {
  std::span<const CutJob> jobs;
  bool waits_for_change;  // It is then ordered ahead, and made as soon as the table has moved on.
  u64 likely_bytes;
  std::span<const u32> wide_symbols;  // For each wide row, its symbol plus one. Empty leaves them as they are.
  std::span<const HostJob> on_host;   // For each job. Empty when any is to be written to GPU memory.
};

class TableSource {
 public:
  virtual ~TableSource() = default;

  [[nodiscard]] virtual const VenueHead& head() const = 0;
  // The jobs' memory must be this backend's.
  [[nodiscard]] virtual const Backend& backend() const = 0;
  [[nodiscard]] virtual u32 log_trades() const = 0;

  // One at a time. A change of the head's `clears` drops it.
  virtual void start_cut(const CutRequest& request) = 0;
  // It waits for no change after all.
  virtual void hurry_cut() = 0;
  // One for each job, valid until the next cut starts. The head is then that of the moment of the cut.
  virtual std::optional<std::span<const CutResult>> take_cut() = 0;

  // Where in its log the trades begin that lie beyond what a subscriber had from another source.
  [[nodiscard]] virtual u64 log_after(const SessionReach& /*reach*/) const { return head().logged; }
};

}  // namespace depthwall
