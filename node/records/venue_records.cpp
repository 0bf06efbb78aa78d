#include "node/records/venue_records.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace depthwall::records {

std::shared_ptr<History> VenueRecords::subscribe(const exports::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(histories_, settings, &History::settings);
  if (found == histories_.end()) {
    const auto unread = std::ranges::find_if(histories_, [](const auto& one) { return one->readers == 0; });
    if (histories_.size() == kSubscriptionsMax && unread == histories_.end()) return {};
    if (histories_.size() == kSubscriptionsMax) histories_.erase(unread);
    const auto pool = histories_.empty()
                          ? std::make_shared<BlockPool>(Backend(), Placement::kDevice, 16 * kBlockBytes, SIZE_MAX / 2)
                          : histories_.back()->pool;
    found = histories_.insert(histories_.end(), std::make_shared<History>(settings, pool));
  }
  ++(*found)->readers;
  return {found->get(), [owner = *found](History* history) { --history->readers; }};
}

bool VenueRecords::has_ingest_stalled(Nanos now) const {
  const Nanos stepped_at = queue_->ingest_stepped_at.load(std::memory_order_relaxed);
  return stepped_at != 0 && now - stepped_at > kSecond;
}

void VenueRecords::review(Nanos now) {
  std::unique_lock lock(mutex_);
  for (Subscription& subscription : subscriptions_) {
    if (subscription.history->readers != 0) subscription.read_at = now;
    if (!subscription.maker || now - subscription.read_at > kKeptUnread) std::erase(histories_, subscription.history);
  }
  const std::vector<std::shared_ptr<History>> histories = histories_;
  lock.unlock();
  std::erase_if(subscriptions_,
                [&](const Subscription& one) { return std::ranges::count(histories, one.history) == 0; });
  for (const std::shared_ptr<History>& history : histories) {
    if (std::ranges::count(subscriptions_, history, &Subscription::history) == 0)
      subscriptions_.push_back({history, std::make_unique<RecordMaker>(*history, feed_), now});
  }
  LogWishes wishes;
  for (const Subscription& subscription : subscriptions_) subscription.maker->add_wishes(wishes);
  queue_->wishes.store(wishes, std::memory_order_relaxed);
  if (subscriptions_.empty()) queue_->ingest_stepped_at.store(0, std::memory_order_relaxed);
}

// The largest gives way, so that all orders do not crowd out a few symbols' trades.
void VenueRecords::keep_within_memory() {
  const auto blocks_of = [](const Subscription& one) { return one.history->blocks(); };
  std::size_t blocks = 0;
  for (const Subscription& subscription : subscriptions_) blocks += blocks_of(subscription);
  for (; blocks > std::max(blocks_max_, 2 * subscriptions_.size()); --blocks)
    std::ranges::max_element(subscriptions_, {}, blocks_of)->history->drop_oldest_block();
}

// One that fails does so alone.
template <class Work>
void VenueRecords::for_each_maker(const Work& work) {
  for (Subscription& subscription : subscriptions_) {
    try {
      if (subscription.maker) work(*subscription.maker);
    } catch (const Failure& failure) {
      subscription.history->fail(failure.what());
      subscription.maker.reset();
    }
  }
}

int VenueRecords::step(Nanos now) {
  const LogItem* item = queue_->front();
  int work = 0;
  const Nanos wait = item == nullptr ? 50 * kMicrosecond : 0;
  for_each_maker([&](RecordMaker& maker) { work += maker.keep_snapshot(now, wait) ? 1 : 0; });
  if (now >= review_at_) {
    review_at_ = now + kMillisecond;
    review(now);
  }
  if (item == nullptr) return work;
  for_each_maker([&](RecordMaker& maker) { maker.take(*item); });
  if (item->kind != LogItem::Kind::kBatch) review_at_ = 0;
  queue_->pop();
  keep_within_memory();
  return 1;
}

}  // namespace depthwall::records
