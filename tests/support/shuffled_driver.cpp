#include "tests/support/shuffled_driver.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "kernels/book/batch.hpp"
#include "kernels/publish/cut_turn.hpp"
#include "tests/support/shuffled_stream.hpp"

namespace depthwall::test {
namespace {

class ShuffledDriver final : public book::Driver {
 public:
  using Team = Lane;

  ShuffledDriver(u64 seed, bool streams) : random_(seed), streams_(streams) {}

  [[nodiscard]] u32 lanes() const override { return kTeamLanes; }
  [[nodiscard]] bool streams() const override { return streams_; }
  void attach(const book::EngineView& engine) override { engine_ = engine; }

  void advance() override {
    if (stream_) return step_stream();
    if (book::is_cut_due(engine_, engine_.cursors->cut_call)) {
      book::begin_cut(engine_);
      book::run_cut(*this, engine_);
      return book::finish_cut(engine_);
    }
    if (engine_.cursors->stream_tag != engine_.progress->stream_tag) {
      may_end_ = random_() % 16 != 0;
      if (random_() % 2 == 0) stream_.emplace(engine_, fibres_, random_, engine_.cursors->stream_tag);
      return;
    }
    book::Batch batch{};
    if (!book::plan_next_batch(engine_, engine_.batch_messages, batch)) return;
    engine_.log.events != nullptr ? book::run_batch<book::LoggingDispatcher>(*this, engine_, batch)
                                  : book::run_batch(*this, engine_, batch);
    book::finish_batch(engine_, batch);
  }

  void park() override {
    while (stream_) step_stream(true);
  }

  static u32 teams() { return 1; }
  static void end_phase(const book::EngineView& /*engine*/, Phase /*phase*/) {}

  template <class Work>
  void for_each(u32 items, const Work& work) {
    std::vector<u32> order(items);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (const u32 item : order) work(item);
  }

  template <class Work>
  void for_each_team(u32 items, const Work& work) {
    for_each(items, [&](u32 item) { fibres_.run(random_, [&](Lane& team) { work(team, item); }); });
  }

  template <class Work>
  void share_among_teams(u32 items, u32& /*cursor*/, const Work& work) {
    for_each_team(items, work);
  }

 private:
  // Now and then it ends unasked, as a GPU's does for a pause. A few last long enough to go round their mailboxes.
  void step_stream(bool is_parking = false) {
    for (u64 steps = 1 + random_() % 64; steps > 0 && stream_; --steps) {
      if (stream_->step(is_parking || (may_end_ && random_() % 1000 == 0))) continue;
      const book::Batch batch = stream_->finish();
      stream_.reset();
      book::publish_batch(*this, engine_, batch);
      book::finish_batch(engine_, batch);
    }
  }

  std::mt19937_64 random_;
  bool streams_;
  bool may_end_ = true;
  book::EngineView engine_{};
  Fibres fibres_;
  std::optional<ShuffledStream> stream_;
};

}  // namespace

std::unique_ptr<book::Driver> make_shuffled_driver(u64 seed, bool streams) {
  return std::make_unique<ShuffledDriver>(seed, streams);
}

}  // namespace depthwall::test
