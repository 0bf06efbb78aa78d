#include "tests/support/shuffled_driver.hpp"

#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "kernels/book/batch.hpp"
#include "kernels/publish/cut_turn.hpp"

namespace depthwall::test {
namespace {

constexpr u32 kTeamLanes = 4;

// Lanes are fibres. Each runs alone up to its next meeting point, so a missing sync() shows as a wrong book.
struct Fibres {
  ucontext_t scheduler{};
  std::array<ucontext_t, kTeamLanes> lanes{};
  std::array<Bytes, kTeamLanes> stacks;
  std::array<std::array<u8, sizeof(Bar)>, kTeamLanes> posted{};
  book::TeamScratch scratch{};
  std::function<void(u32)> work;
  u32 finished = 0;
};

class Lane {
 public:
  static constexpr u32 kLanes = kTeamLanes;

  Lane(Fibres& fibres, u32 lane) : fibres_(fibres), lane_(lane) {}

  [[nodiscard]] u32 lane() const { return lane_; }
  void sync() { swapcontext(&fibres_.lanes[lane_], &fibres_.scheduler); }
  book::TeamScratch& scratch() { return fibres_.scratch; }
  static const u8* stage(const u8* bytes, u32 /*length*/) { return bytes; }
  static const u8* stage_own(const u8* bytes, u32 /*length*/) { return bytes; }

  template <class T>
  T from_lane(T value, u32 source) {
    std::memcpy(fibres_.posted[lane_].data(), &value, sizeof value);
    sync();
    std::memcpy(static_cast<void*>(&value), fibres_.posted[source].data(), sizeof value);
    sync();
    return value;
  }

  u32 votes(bool flag) {
    fibres_.posted[lane_][0] = flag ? 1 : 0;
    sync();
    u32 mask = 0;
    for (u32 lane = 0; lane < kLanes; ++lane) mask |= u32{fibres_.posted[lane][0]} << lane;
    sync();
    return mask;
  }

 private:
  Fibres& fibres_;
  u32 lane_;
};

Fibres* running = nullptr;  // makecontext() can pass only ints.

class ShuffledDriver final : public book::Driver {
 public:
  using Team = Lane;

  explicit ShuffledDriver(u64 seed) : random_(seed) {}

  [[nodiscard]] u32 lanes() const override { return kTeamLanes; }
  void attach(const book::EngineView& engine) override { engine_ = engine; }
  void advance() override {
    if (book::is_cut_due(engine_, engine_.cursors->cut_call)) {
      book::begin_cut(engine_);
      book::run_cut(*this, engine_);
      return book::finish_cut(engine_);
    }
    book::Batch batch{};
    if (!book::plan_next_batch(engine_, engine_.batch_messages, batch)) return;
    engine_.log.events != nullptr ? book::run_batch<book::LoggingDispatcher>(*this, engine_, batch)
                                  : book::run_batch(*this, engine_, batch);
    book::finish_batch(engine_, batch);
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
    for_each(items, [&](u32 item) {
      run_team([&](u32 lane) {
        Lane team(fibres_, lane);
        work(team, item);
      });
    });
  }

  template <class Work>
  void share_among_teams(u32 items, u32& /*cursor*/, const Work& work) {
    for_each_team(items, work);
  }

 private:
  static void enter(int lane) {
    running->work(lane);
    ++running->finished;
  }

  void prepare(u32 lane) {
    ucontext_t& context = fibres_.lanes[lane];
    fibres_.stacks[lane].resize(std::size_t{64} << 10);
    getcontext(&context);
    context.uc_stack = {fibres_.stacks[lane].data(), 0, fibres_.stacks[lane].size()};
    context.uc_link = &fibres_.scheduler;
    makecontext(&context, reinterpret_cast<void (*)()>(enter), 1, static_cast<int>(lane));
  }

  void run_team(std::function<void(u32)> work) {
    running = &fibres_;
    fibres_.work = std::move(work);
    fibres_.finished = 0;
    for (u32 lane = 0; lane < kTeamLanes; ++lane) prepare(lane);
    while (fibres_.finished == 0) {
      for_each(kTeamLanes, [&](u32 lane) { swapcontext(&fibres_.scheduler, &fibres_.lanes[lane]); });
    }
    if (fibres_.finished != kTeamLanes) throw std::logic_error("a team's lanes did not meet at the same points");
  }

  std::mt19937_64 random_;
  book::EngineView engine_{};
  Fibres fibres_;
};

}  // namespace

std::unique_ptr<book::Driver> make_shuffled_driver(u64 seed) { return std::make_unique<ShuffledDriver>(seed); }

}  // namespace depthwall::test
