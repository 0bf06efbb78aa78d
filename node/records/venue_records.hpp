// One venue's subscriptions to records, and the thread that makes their rows.
#pragma once

#include <list>

#include "common/service/run_loop.hpp"
#include "node/records/record_maker.hpp"

namespace depthwall::records {

inline constexpr std::size_t kHistoryBytesDefault = std::size_t{1024} << 20;

class VenueRecords {
 public:
  static constexpr std::size_t kSubscriptionsMax = 16;
  static constexpr Nanos kKeptUnread = 5 * kMinute;  // For a reader that restarts.

  VenueRecords(std::shared_ptr<LogQueue> queue, Feed feed, std::size_t history_bytes)
      : queue_(std::move(queue)), feed_(feed), blocks_max_(history_bytes / kBlockBytes) {}

  // Equal settings share one. Null when there are too many. Any thread.
  std::shared_ptr<History> subscribe(const exports::Settings& settings);

  // Any thread.
  [[nodiscard]] bool has_ingest_stalled(Nanos now) const;

  // On one thread.
  int step(Nanos now);

 private:
  struct Subscription {
    std::shared_ptr<History> history;
    std::unique_ptr<RecordMaker> maker;  // Null once it has failed.
    Nanos read_at;
  };

  template <class Work>
  void for_each_maker(const Work& work);
  void review(Nanos now);
  void keep_within_memory();

  std::shared_ptr<LogQueue> queue_;
  Feed feed_;
  std::size_t blocks_max_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<History>> histories_;  // Under the lock, oldest first.
  std::list<Subscription> subscriptions_;            // The stepping thread's, which follow those.
  Nanos review_at_ = 0;
};

}  // namespace depthwall::records
