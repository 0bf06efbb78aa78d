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
  if (dealing_.is_over) dealer.stage = Stage::kDone;
  StreamedMessage next;
  if (dealing_.is_over || !(must_end || engine_.stream.slots[dealing_.messages].receive(stream_.tag, next))) return;
  bool has_window = false;
  dealing_.is_busy |= random_() % 2 == 0;
  fibres_.run(random_, [&](Lane& team) {
    has_window = fetch_window(team, engine_, stream_, dealing_, dealer.lanes[team.lane()], [=] { return must_end; });
  });
  if (!has_window) return;
  dealer.window = fetched_++;
  dealer.stage = has_context(engine_.feed) ? Stage::kDraft : Stage::kFile;
}

void ShuffledStream::step(Dealer& dealer, bool must_end) {
  const auto run = [&](Stage next, const auto& work) {
    fibres_.run(random_, [&](Lane& team) { work(team, dealer.lanes[team.lane()]); });
    dealer.stage = next;
  };
  const auto drafts_earlier = [&](const Dealer& other) {
    return other.stage == Stage::kDraft && other.window < dealer.window;
  };
  if (dealer.stage == Stage::kFetch) {
    fetch(dealer, must_end);
  } else if (dealer.stage == Stage::kDraft) {
    run(Stage::kFile, [&](Lane& team, Window& window) { draft_window(team, engine_, window); });
  } else if (dealer.stage == Stage::kFile && std::ranges::none_of(dealers_, drafts_earlier)) {
    run(Stage::kPlay, [&](Lane& team, Window& window) { file_window(team, engine_, window); });
  } else if (dealer.stage == Stage::kPlay && dealer.window == played_) {
    run(Stage::kAck, [&](Lane& team, Window& window) { play_window(team, engine_, stream_, dealing_, window); });
    ++played_;
  } else if (dealer.stage == Stage::kAck) {
    run(Stage::kFetch, [&](Lane& team, Window& window) {
      engine_.log.events != nullptr ? ack_window<true>(team, engine_, stream_, batch_, window)
                                    : ack_window<false>(team, engine_, stream_, batch_, window);
    });
  }
}

template <class Task>
void ShuffledStream::step(Owner& owner, const Mailbox<Task>& mailbox) {
  Task task;
  if (!mailbox.receive(stream_.tag, task)) return;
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
    step(owners_[who], engine_.stream.book_task(who, owners_[who].tasks));
  } else {
    step(owners_[who], engine_.stream.trade_task(who - stream_.book_owners, owners_[who].tasks));
  }
  return !std::ranges::all_of(owners_, &Owner::is_stopped) ||
         std::ranges::count(dealers_, Stage::kDone, &Dealer::stage) != kDealers;
}

Batch ShuffledStream::finish() {
  count_trades(engine_, dealing_);
  batch_.packets = dealing_.packets;
  batch_.messages = dealing_.messages;
  return batch_;
}

}  // namespace depthwall::test
