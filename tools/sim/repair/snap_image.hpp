// What one of IEX's SNAP servers would send: the state after the simulator's DEEP or DEEP+ messages so far.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "common/base/bytes.hpp"

namespace depthwall::sim {

class SnapImage {
 public:
  // Every IEX-TP segment, in order.
  void add(ByteView packet);

  // From its start to its end. `heartbeat` is the session's.
  [[nodiscard]] Bytes write(ByteView heartbeat, u64 sequence) const;

  [[nodiscard]] std::size_t orders() const { return resting_.size(); }

 private:
  // A symbol, then a level's side and price, or zero and an order's id.
  using Key = std::tuple<std::string, u8, u64>;

  void apply(ByteView message);

  std::map<std::string, Bytes> directory_;
  Bytes event_;
  std::map<std::pair<std::string, u8>, Bytes> statuses_;  // By symbol and type.
  std::map<Key, Bytes> resting_;
};

}  // namespace depthwall::sim
