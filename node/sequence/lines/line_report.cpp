#include "node/sequence/lines/line_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/market/market_text.hpp"

namespace depthwall {

std::string_view name_of(Line line) {
  constexpr std::array<std::string_view, 3> kNames{"line A", "line B", "the repair line"};
  return kNames[line];
}

void StrayTally::add(const Stray& stray, u64 packets) {
  if (packets == 0) return;
  by_line_[stray.line] += packets;
  const bool is_channel = stray.kind == Stray::Kind::kUnknownChannel || stray.kind == Stray::Kind::kChannelAboveLimit;
  if (is_channel) of_foreign_channels_ += packets;
  const bool has_room = packets_.size() < kKindsMax || packets_.contains(stray);
  packets_[has_room ? stray : Stray{Stray::Kind::kOther, stray.line}] += packets;
}

std::string describe(Feed feed, const Stray& stray, u64 packets) {
  const std::string channel = channel_name(feed, stray.channel);
  const std::string whose = has_channels(feed) ? " for " + channel : "";
  std::string what = "of further kinds";
  switch (stray.kind) {
    case Stray::Kind::kOtherSession: what = "of " + session_name(feed, stray.session) + whose; break;
    case Stray::Kind::kOtherSequence: what = "that do not fit the session's sequence" + whose; break;
    case Stray::Kind::kFalseEnd: what = "that end a session which goes on"; break;
    case Stray::Kind::kUnknownChannel: what = "of " + channel + ", which the feed does not carry steadily"; break;
    case Stray::Kind::kChannelAboveLimit:
      what = fmt::format("of {}, above the limit of {}", channel, traits_of(feed).channels_max);
      break;
    case Stray::Kind::kOther: break;
  }
  return fmt::format("{}: foreign packets {}, ignored: {}", name_of(stray.line), what, packets);
}

void GapList::add(Gap gap) {
  ++gaps_;
  messages_ += gap.last - gap.first + 1;
  if (listed_.size() < kListedMax) {
    listed_.push_back(gap);
  } else {
    rest_ = gaps_ == kListedMax + 1 ? gap : Gap{std::min(rest_.first, gap.first), std::max(rest_.last, gap.last)};
  }
}

std::string GapList::ranges() const {
  std::string text;
  for (const Gap& gap : listed_) text += fmt::format("{}{} to {}", text.empty() ? "" : ", ", gap.first, gap.last);
  if (gaps_ > kListedMax)
    text += fmt::format(", and {} more between {} and {}", gaps_ - kListedMax, rest_.first, rest_.last);
  return text;
}

}  // namespace depthwall
