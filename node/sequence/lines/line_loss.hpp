// Counts the messages that each line did not deliver, whether or not they came some other way.
#pragma once

#include <array>

#include "feeds/repair/missing_ranges.hpp"
#include "node/sequence/sequencing.hpp"

namespace depthwall {

class ChannelJournal;

class LineLoss {
 public:
  // A line has at least `patience` to deliver a message. Beyond the first `lines`, one counts once it is heard.
  LineLoss(u32 lines, Nanos patience) : patience_(patience), is_in_use_{lines > 0, lines > 1} {}

  void start_at(u64 first) {
    missing_.fill(MissingRanges(first));
    due_next_ = first;
    runs_ = {};
  }

  void arrive(Line line, u64 first, u64 end) {
    is_in_use_[line] = true;
    missing_[line].arrive(first, end);
    if (first != runs_[line].end) [[unlikely]] {
      tell_journal(line);
      runs_[line].first = first;
    }
    runs_[line].end = end;
  }

  // The journal hears of a line's messages in runs: when one breaks, and when it asks.
  void keep_journal(ChannelJournal& journal) { journal_ = &journal; }
  void tell_journal(Line line);

  void retract(u64 end) {
    for (const Line line : {kLineA, kLineB}) tell_journal(line);
    runs_ = {};
    for (MissingRanges& missing : missing_) missing.retract(end);
    due_next_ = std::min(due_next_, end);
  }

  // Whether the line has lately passed over one of these.
  [[nodiscard]] bool has_skipped(Line line, u64 first, u64 end) const {
    return missing_[line].lacks(first, std::min(end, missing_[line].announced()));
  }

  void step(Nanos now, u64 announced) {
    constexpr std::size_t kRangesMax = 65536;
    if (now < settle_at_ && missing_[kLineA].ranges().size() + missing_[kLineB].ranges().size() < kRangesMax) return;
    settle(due_next_);
    due_next_ = announced;
    settle_at_ = now + patience_;
  }

  void settle(u64 end) {
    for (const Line line : {kLineA, kLineB}) {
      const u64 missed = missing_[line].write_off(end);
      if (is_in_use_[line]) lost_[line] += missed;
    }
  }

  [[nodiscard]] u64 lost(Line line) const { return lost_[line]; }

 private:
  struct Run {
    u64 first;
    u64 end;
  };

  Nanos patience_;
  std::array<bool, 2> is_in_use_;
  std::array<MissingRanges, 2> missing_{MissingRanges(), MissingRanges()};
  std::array<u64, 2> lost_{};
  u64 due_next_ = 1;
  Nanos settle_at_ = 0;
  std::array<Run, 2> runs_{};
  ChannelJournal* journal_ = nullptr;
};

}  // namespace depthwall
