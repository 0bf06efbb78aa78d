// Ticks by the plainest means: after each message, look at the reference book, and compare it with the tick before.
#pragma once

#include <optional>

#include "tools/reference/reference_book.hpp"

namespace depthwall {

struct ReferenceTick {
  using Side = std::vector<std::pair<Millionths, u64>>;  // Price and shares, best first.

  std::string symbol;
  Nanos time = 0;
  bool halted = false;
  bool moved = false;
  Side bids;
  Side asks;

  bool operator==(const ReferenceTick&) const = default;
};

class ReferenceTicks {
 public:
  ReferenceTicks(Feed feed, std::size_t depth) : feed_(feed), depth_(depth) {}

  std::optional<ReferenceTick> apply(ByteView message);

 private:
  Feed feed_;
  std::size_t depth_;
  ReferenceBook books_;
  std::map<const ReferenceBook::Book*, ReferenceTick> last_;
};

}  // namespace depthwall
