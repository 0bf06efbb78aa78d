#include "tests/support/fibre_team.hpp"

#include <algorithm>
#include <numeric>

namespace depthwall::test {
namespace {

thread_local Fibres* running = nullptr;  // makecontext() can pass only ints.

}  // namespace

void Fibres::enter(int lane) {
  Fibres& fibres = *running;
  Lane team(fibres, lane);
  (*fibres.work_)(team);
  ++fibres.finished_;
}

void Fibres::run(std::mt19937_64& random, const std::function<void(Lane&)>& work) {
  running = this;
  work_ = &work;
  finished_ = 0;
  std::array<u32, kTeamLanes> order{};
  std::iota(order.begin(), order.end(), 0);
  for (const u32 lane : order) {
    ucontext_t& context = lanes_[lane];
    stacks_[lane].resize(std::size_t{64} << 10);
    getcontext(&context);
    context.uc_stack = {stacks_[lane].data(), 0, stacks_[lane].size()};
    context.uc_link = &scheduler_;
    makecontext(&context, reinterpret_cast<void (*)()>(enter), 1, static_cast<int>(lane));
  }
  while (finished_ == 0) {
    std::ranges::shuffle(order, random);
    for (const u32 lane : order) swapcontext(&scheduler_, &lanes_[lane]);
  }
  if (finished_ != kTeamLanes) throw std::logic_error("a team's lanes did not meet at the same points");
}

}  // namespace depthwall::test
