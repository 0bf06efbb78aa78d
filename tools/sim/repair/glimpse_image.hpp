// What a GLIMPSE server would send: the state after the simulator's ITCH messages so far, as version 5.0.
#pragma once

#include <map>
#include <unordered_map>

#include "common/base/bytes.hpp"

namespace depthwall::sim {

class GlimpseImage {
 public:
  // Every MoldUDP64 packet, in order.
  void add(ByteView packet);

  // As SoupBinTCP packets, ending with `G`. Orders are in no particular order, which no price level shows.
  void write(u64 next_sequence, Bytes& out) const;

  [[nodiscard]] std::size_t orders() const { return orders_.size(); }

 private:
  using Order = std::array<u8, 3 + 36>;  // An add, in its packet.

  void apply(ByteView message);
  void rest(const Order& order);
  Order remove(u64 id);

  Bytes events_;
  Bytes directory_;
  std::map<u16, Bytes> trading_states_;
  std::vector<Order> orders_;
  std::unordered_map<u64, u32> places_;
};

}  // namespace depthwall::sim
