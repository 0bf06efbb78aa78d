// Whether two lines carry the same feed, and which to believe when they do not. It outlasts sessions, because a line
// that is miswired today still is tomorrow.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "node/sequence/lines/line_report.hpp"
#include "node/sequence/lines/line_rules.hpp"

namespace depthwall {

class LinePair {
 public:
  void hear(Line line, Nanos at, Nanos head_start) {
    if (!heard_at_[other_line(line)]) head_start_until_ = std::min(head_start_until_, at + head_start);
    if (!heard_at_[line] && at > head_start_until_) latecomer_ = line;
    const Nanos before = heard_at_[line].value_or(at);
    heard_at_[line] = std::max(before, at);
    if (!split_ || split_->has_lasted) return;
    const Nanos both_until = std::min(at, heard_at_[other_line(line)].value_or(0));
    split_->has_lasted = both_until - split_->since > kSecond;
    // A burst of strays on a line that is otherwise dead.
    if (!split_->has_lasted && split_->wrong != line && !is_heard(other_line(line), before)) split_.reset();
  }

  // A packet of one line is a copy of the other's, or is not. Two markets can open with the same few.
  void agree() {
    constexpr u32 kPacketsToAgree = 16;
    if (++agreements_ >= kPacketsToAgree) join();
  }
  void differ() { agreements_ = 0; }

  void join() {
    has_agreed_ = true;
    split_.reset();
  }

  // They carry different feeds. If they once agreed, `strayed` is the one that has left, where that is known.
  void split(Nanos now, std::optional<Line> strayed) {
    if (split_ || !is_heard(kLineA, now) || !is_heard(kLineB, now)) return;
    split_ = {now, has_agreed_ ? strayed : latecomer_};
    differ();
  }

  [[nodiscard]] bool has_agreed() const { return has_agreed_; }
  [[nodiscard]] bool is_split() const { return split_.has_value(); }
  [[nodiscard]] bool bars(Line line) const { return split_ && split_->wrong == line; }
  [[nodiscard]] bool is_contested() const { return split_ && !split_->wrong; }

 private:
  struct Split {
    Nanos since;
    std::optional<Line> wrong;
    bool has_lasted = false;
  };

  [[nodiscard]] bool is_heard(Line line, Nanos now) const {
    const std::optional<Nanos>& at = heard_at_[line];
    return at && now - *at < kSessionSilence;
  }

  std::array<std::optional<Nanos>, 2> heard_at_;
  Nanos head_start_until_ = kNever;
  std::optional<Line> latecomer_;
  std::optional<Split> split_;
  u32 agreements_ = 0;  // In a row.
  bool has_agreed_ = false;
};

}  // namespace depthwall
