#include "kernels/merge/driver.hpp"

namespace depthwall::merge {
namespace {

// A market's ladders are far larger than any cache, so each is asked for well before its turn.
void apply_all(const View& view, u32 venue, std::span<const LevelDelta> deltas) {
  constexpr std::size_t kAhead = 8;
  constexpr u32 kLineBytes = 64;
  constexpr u32 kLinesMax = 12;
  const VenueTables& tables = view.venues[venue];
  for (std::size_t i = 0; i < deltas.size(); ++i) {
    const LevelDelta& far = deltas[std::min(i + 2 * kAhead, deltas.size() - 1)];
    __builtin_prefetch(&tables.count(far.symbol, far.side));
    __builtin_prefetch(&tables.rows[far.symbol]);

    const LevelDelta& near = deltas[std::min(i + kAhead, deltas.size() - 1)];
    const auto* ladder = reinterpret_cast<const u8*>(tables.ladder(near.symbol, near.side));
    const u32 lines = lesser<u32>(tables.count(near.symbol, near.side) * sizeof(Level) / kLineBytes + 1, kLinesMax);
    for (std::size_t line = 0; line < lines; ++line) __builtin_prefetch(ladder + line * kLineBytes);
    const Row& row = view.rows[greater(tables.rows[near.symbol], 1U) - 1];
    __builtin_prefetch(&row.is_touched);
    __builtin_prefetch(&row.bests[near.side][venue]);

    apply(view, venue, deltas[i]);
  }
}

class CpuDriver final : public Driver {
 public:
  Tallies run(const View& view, const Batch& batch, bool reconsiders) override {
    for (u32 row = 0; reconsiders && row < view.row_count; ++row) reconsider(view, row, batch.restarted);
    for (const Listing& listing : batch.listings) list(view, listing);
    for (const Run& run : batch.runs) {
      const auto* elsewhere = reinterpret_cast<const LevelDelta*>(run.on_gpu.data.get());
      apply_all(view, run.venue, {run.on_gpu ? elsewhere : batch.deltas.data() + run.first, run.count});
    }
    for (const u32 row : std::span(view.touched, view.tallies->touched)) refresh(view, view.rows[row]);
    view.tallies->touched = 0;
    return *view.tallies;
  }
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver() { return std::make_unique<CpuDriver>(); }

}  // namespace depthwall::merge
