#include "kernels/merge/driver.hpp"

namespace depthwall::merge {
namespace {

void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t at = 0; at < bytes; at += kLineBytes) __builtin_prefetch(static_cast<const u8*>(start) + at);
}

// A market's ladders are far larger than any cache, so each is asked for well before its turn.
void apply_all(const View& view, u32 venue, std::span<const LevelDelta> deltas) {
  constexpr std::size_t kAhead = 8;
  const VenueTables& tables = view.venues[venue];
  for (std::size_t i = 0; i < deltas.size(); ++i) {
    const LevelDelta& far = deltas[std::min(i + 2 * kAhead, deltas.size() - 1)];
    __builtin_prefetch(&tables.count(far.symbol, far.side));
    __builtin_prefetch(&tables.rows[far.symbol]);

    const LevelDelta& near = deltas[std::min(i + kAhead, deltas.size() - 1)];
    prefetch(tables.ladder(near.symbol, near.side),
             lesser(tables.count(near.symbol, near.side) + 1, kDepthDefault) * sizeof(Level));
    const Row& row = view.rows[greater(tables.rows[near.symbol], 1U) - 1];
    __builtin_prefetch(&row.is_touched);
    __builtin_prefetch(&row.bests[near.side][venue]);

    apply(view, venue, deltas[i]);
  }
}

void refresh_all(const View& view, std::span<const u32> rows) {
  constexpr std::size_t kAhead = 4;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    prefetch(&view.rows[rows[std::min(i + kAhead, rows.size() - 1)]], sizeof(Row));
    refresh(view, view.rows[rows[i]]);
  }
}

class CpuDriver final : public Driver {
 public:
  Tallies run(const View& view, const Batch& batch, bool reconsiders) override {
    for (u32 row = 0; reconsiders && row < view.row_count; ++row) reconsider(view, row, batch.restarted);
    for (const Listing& listing : batch.listings) list(view, listing);
    for (const Run& run : batch.runs) {
      const auto* elsewhere = reinterpret_cast<const LevelDelta*>(run.part.data.get());
      apply_all(view, run.venue, {run.part ? elsewhere : batch.deltas.data() + run.first, run.count});
    }
    refresh_all(view, {view.touched, view.tallies->touched});
    view.tallies->touched = 0;
    return *view.tallies;
  }
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::merge
