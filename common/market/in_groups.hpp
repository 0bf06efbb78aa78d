// A market's books do not fit a CPU's cache. So records are applied in groups, whose memory is asked for together.
#pragma once

#include <algorithm>
#include <span>

namespace depthwall {

inline constexpr std::size_t kGroupRecords = 64;

template <class Record, class Work>
void in_groups(std::span<const Record> records, Work work) {
  for (std::size_t at = 0; at < records.size(); at += kGroupRecords) {
    work(records.subspan(at, std::min(kGroupRecords, records.size() - at)));
  }
}

}  // namespace depthwall
