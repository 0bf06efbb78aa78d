// A venue with something for every view and every kind of record.
#pragma once

#include "tests/support/images.hpp"

namespace depthwall::test {

inline Changes sample_changes() {
  Changes changes;
  changes.symbol(1, "ABC").level(1, kBid, 98, 400).level(1, kBid, 99, 100).level(1, kAsk, 101, 200);
  changes.symbol(2, "BRK.A").level(2, kAsk, 7, 5).trade(2, 7, 1);
  return changes.trade(1, 100, 50).prior_close(1, 97).imbalance(1, kBid, 10, 20, 100);
}

struct SampleVenue : TestVenue {
  explicit SampleVenue(const std::string& name) : TestVenue(venue_named(name)) { apply(sample_changes()); }
};

}  // namespace depthwall::test
