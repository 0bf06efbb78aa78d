#include "kernels/book/cpu/batch_player.hpp"
#include "kernels/research/bulk/cpu_machine.hpp"
#include "kernels/research/ticks/batch_passes.hpp"
#include "kernels/research/ticks/builder.hpp"

namespace depthwall::ticks {
namespace {

class CpuBuilder final : public Builder {
 public:
  CpuBuilder(const Backend& backend, const book::EngineView& engine, const TickConfig& config)
      : player_({backend.threads}), passes_(backend, engine, config, kSegmentSteps) {
    player_.attach(passes_.engine(), config.depth == 0 ? book::LevelUpdate::kNone : book::LevelUpdate::kPhase);
  }

  BatchRows build(const book::Batch& batch) override {
    player_.play_orders(batch);
    return passes_.build(batch.messages);
  }

  void finish(const book::Batch& batch) override { player_.finish(batch); }

  void forget_books() override { passes_.forget_books(); }

 private:
  static constexpr u32 kSegmentSteps = 256;

  book::BatchPlayer player_;
  BatchPasses<bulk::CpuMachine> passes_;
};

}  // namespace

std::unique_ptr<Builder> make_cpu_builder(const Backend& backend, const book::EngineView& engine,
                                          const TickConfig& config) {
  return std::make_unique<CpuBuilder>(backend, engine, config);
}

}  // namespace depthwall::ticks
