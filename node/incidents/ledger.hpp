// A venue's latest sessions and gaps. The ingest thread posts to it without waiting, and any thread may read it.
#pragma once

#include <deque>
#include <mutex>

#include "common/market/feed.hpp"
#include "node/incidents/incidents.hpp"

namespace depthwall {

class Ledger {
 public:
  // Past either, the oldest go. A session's totals still count the gaps that have gone.
  struct Limits {
    std::size_t sessions;
    std::size_t gaps;  // Of each of a session's two lists.
  };

  // A lossy line must not crowd out the gaps that reached the books, so those have a list of their own.
  struct Session {
    SessionSummary summary;
    std::deque<GapRecord> covered_gaps;
    std::deque<GapRecord> other_gaps;
  };

  struct Moment {
    u64 session = 0;  // Its number.
    Nanos time = 0;
  };

  Ledger(Feed feed, const Limits& limits) : feed_(feed), limits_(limits) {}

  // False, with nothing taken, while someone is reading.
  bool try_post(const SessionNews& news);

  [[nodiscard]] std::deque<Session> sessions() const;
  [[nodiscard]] Moment latest() const;
  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }

 private:
  Feed feed_;
  Limits limits_;
  mutable std::mutex mutex_;
  std::deque<Session> sessions_;
};

}  // namespace depthwall
