#include "node/incidents/timeline.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {

// Returns the time's interval.
std::size_t Timeline::reach(Nanos time) {
  if (intervals_.empty()) start_ = latest_ = time;
  time = time - start_ > kSpanMax ? latest_ : std::max(time, start_);
  latest_ = std::max(latest_, time);
  for (; time - start_ >= width_ * Nanos{kIntervalsMax}; width_ *= 2) {
    for (std::size_t place = 1; place < intervals_.size(); ++place) {
      const Interval moved = std::exchange(intervals_[place], {});
      for (const int line : {0, 1}) {
        intervals_[place / 2].delivered[line] += moved.delivered[line];
        intervals_[place / 2].lost[line] += moved.lost[line];
      }
    }
    intervals_.resize((intervals_.size() + 1) / 2);
  }
  const std::size_t place = (time - start_) / width_;
  if (place >= intervals_.size()) intervals_.resize(place + 1);
  return place;
}

void Timeline::lose(u8 line, Nanos from, Nanos until, u64 messages) {
  const std::size_t last = reach(until);
  for (std::size_t place = std::min(reach(std::min(from, until)), last); place <= last; ++place) {
    const u64 share = messages / (last - place + 1);
    intervals_[place].lost[line] += share;
    messages -= share;
  }
}

}  // namespace depthwall
