#include "tools/bench/latency_tally.hpp"

#include <algorithm>
#include <bit>

namespace depthwall::bench {
namespace {

constexpr u64 kBucketsEachDoubling = 256;

u64 bucket_of(u64 latency) {
  const u64 shift = std::bit_width(latency / (2 * kBucketsEachDoubling));
  return shift * kBucketsEachDoubling + (latency >> shift);
}

u64 longest_in(u64 bucket) {
  const u64 shift = std::max<u64>(bucket / kBucketsEachDoubling, 1) - 1;
  return ((bucket - shift * kBucketsEachDoubling + 1) << shift) - 1;
}

}  // namespace

LatencyTally::LatencyTally() : buckets_(bucket_of(kNever) + 1) {}

void LatencyTally::add(Nanos latency, u64 messages) {
  if (messages == 0) return;
  latency = std::max<Nanos>(latency, 0);  // Unix time can be stepped.
  buckets_[bucket_of(latency)] += messages;
  messages_ += messages;
  sum_ += static_cast<double>(latency) * static_cast<double>(messages);
  max_ = std::max(max_, latency);
}

Nanos LatencyTally::percentile(double percent) const {
  const double wanted = percent / 100 * static_cast<double>(messages_);
  u64 seen = 0;
  for (u64 bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen != 0 && static_cast<double>(seen) >= wanted) return std::min(static_cast<Nanos>(longest_in(bucket)), max_);
  }
  return max_;
}

}  // namespace depthwall::bench
