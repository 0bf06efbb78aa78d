#include "tests/support/shuffled_stream.hpp"

#include <algorithm>

#include "kernels/book/batch.hpp"
#include "kernels/book/stream/book_owner.hpp"
#include "kernels/book/stream/trade_owner.hpp"

namespace depthwall::test {

using namespace book;

ShuffledStream::ShuffledStream(const EngineView& engine, Fibres& fibres, std::mt19937_64& random, u32 tag)
    : engine_(engine),
      fibres_(fibres),
      random_(random),
      stream_(stream_with(tag, kOwners)),
      batch_(open_stream(engine, tag)) {}

void ShuffledStream::fetch(Dealer& dealer, bool must_end) {
  Fetching& fetching = dealing_.fetching;
  if (fetching.is_over) {
    dealer.fibres.run(random_, [&](Lane& team) { dealer.lanes[team.lane()].finish(team, engine_); });
    dealer.stage = Stage::kDone;
    return;
  }
  StreamedMessage next;
  if (!must_end && !engine_.stream.slots.receive(fetching.messages, stream_.tag, next)) return;
  bool has_window = false;
  fetching.is_busy |= random_() % 2 == 0;
  dealer.fibres.run(random_, [&](Lane& team) {
    has_window =
        fetch_window(team, engine_, stream_, fetching, dealer.lanes[team.lane()].window, [=] { return must_end; });
  });
  if (!has_window) return;
  dealer.window = windows_++;
  dealer.has_dealt = false;
  dealer.stage = Stage::kDraft;
}

bool ShuffledStream::may_step(const Dealer& dealer) const {
  return std::ranges::none_of(dealers_, [&](const Dealer& other) {
    if (other.stage == Stage::kFetch || other.stage == Stage::kDone || other.window >= dealer.window) return false;
    switch (dealer.stage) {
      case Stage::kBeginRun: return has_context(engine_.feed) && other.stage == Stage::kDraft;
      case Stage::kDecide: return dealer.awaits_stores && other.stage <= Stage::kStore;
      case Stage::kDeal: return !other.has_dealt;
      case Stage::kStore: return other.stage <= Stage::kStore;
      case Stage::kAcknowledge: return other.stage <= Stage::kFile;
      default: return false;
    }
  });
}

void ShuffledStream::step(Dealer& dealer, bool must_end) {
  if (dealer.stage == Stage::kFetch) return fetch(dealer, must_end);
  if (dealer.stage == Stage::kDone || !may_step(dealer)) return;
  dealer.fibres.run(random_, [&](Lane& team) {
    book::Dealer& own = dealer.lanes[team.lane()];
    switch (dealer.stage) {
      case Stage::kDraft: return own.draft(team, engine_, stream_);
      case Stage::kBeginRun: dealer.awaits_stores = own.begin_run(team); return;
      case Stage::kDecide: return own.decide(team, engine_, stream_);
      case Stage::kDeal: return own.deal(team, engine_, stream_, dealing_);
      case Stage::kStore: return own.store(team, engine_);
      case Stage::kFile: return own.file(team, engine_);
      default:
        engine_.log.events != nullptr ? own.acknowledge<true>(team, engine_, stream_, batch_)
                                      : own.acknowledge<false>(team, engine_, stream_, batch_);
    }
  });
  const bool is_last_run = dealer.lanes[0].is_last_run();
  dealer.has_dealt |= dealer.stage == Stage::kDeal && is_last_run;
  if (dealer.stage == Stage::kStore && !is_last_run) {
    dealer.stage = Stage::kBeginRun;
  } else {
    dealer.stage =
        dealer.stage == Stage::kAcknowledge ? Stage::kFetch : Stage{static_cast<u8>(static_cast<u8>(dealer.stage) + 1)};
  }
}

template <class Task, u32 Stride>
void ShuffledStream::step(Owner& owner, MailboxRing<Task, Stride> tasks) {
  Task task;
  if (!tasks.receive(owner.tasks, stream_.tag, task)) return;
  owner.is_stopped = task.kind == Task::kStop;
  if (owner.is_stopped) return;
  fibres_.run(random_, [&](Lane& team) { work_on(team, engine_, stream_, task); });
  ++owner.tasks;
}

bool ShuffledStream::step(bool must_end) {
  const u32 who = random_() % (kDealers + kOwners);
  if (who >= kOwners) {
    step(dealers_[who - kOwners], must_end);
  } else if (who < stream_.book_owners) {
    step(owners_[who], engine_.stream.book_tasks_of(who));
  } else {
    step(owners_[who], engine_.stream.trade_tasks_of(who - stream_.book_owners));
  }
  return !std::ranges::all_of(owners_, &Owner::is_stopped) ||
         std::ranges::count(dealers_, Stage::kDone, &Dealer::stage) != kDealers;
}

Batch ShuffledStream::finish() {
  count_trades(engine_, dealing_);
  batch_.packets = engine_.progress->streamed.packets;
  batch_.messages = dealing_.fetching.messages;
  return batch_;
}

}  // namespace depthwall::test
