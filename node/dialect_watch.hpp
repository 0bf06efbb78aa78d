// Tells when most of a feed's messages cannot be read. It is then another version or dialect, and empty books would
// pass for a quiet market.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/book/results.hpp"

namespace depthwall {

class DialectWatch {
 public:
  // After each batch.
  void observe(const SessionTotals& totals) {
    const u64 ending = std::min<u64>(totals.messages - std::exchange(messages_, totals.messages), kUnknownRun);
    const u64 unknown = totals.unknown_at_ends - std::exchange(unknown_at_ends_, totals.unknown_at_ends);
    unknown_run_ = unknown == ending ? unknown_run_ + unknown : 0;
    understood_ = messages_ - totals.anomalies[Anomaly::kUnknownType] - totals.anomalies[Anomaly::kTruncatedMessage];
  }

  [[nodiscard]] u64 messages() const { return messages_; }
  [[nodiscard]] u64 unread() const { return messages_ - understood_; }

  // Of the whole session. A few new types among a few known ones prove nothing.
  [[nodiscard]] bool is_foreign() const {
    constexpr u64 kEnoughToTell = 16;
    return unread() > understood_ && (unread() >= kEnoughToTell || understood_ == 0);
  }

  // Of its latest messages. A feed may change under way, and a new type's opening spin ends by itself.
  [[nodiscard]] bool has_turned_foreign() const { return unknown_run_ >= kUnknownRun; }

 private:
  u64 messages_ = 0;
  u64 understood_ = 0;
  u64 unknown_at_ends_ = 0;
  u64 unknown_run_ = 0;  // Of the latest messages.
};

}  // namespace depthwall
