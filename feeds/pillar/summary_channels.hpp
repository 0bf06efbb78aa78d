// NYSE's Stock Summary channel opens like any other, with every symbol's mapping, clear and status. It is known only
// once its summaries come, and it never has an order.
#pragma once

#include "feeds/framing.hpp"
#include "feeds/pillar/decoder.hpp"

namespace depthwall {

class SummaryChannels {
 public:
  // For each of Pillar's packets. True if its channel is known to be such a one.
  bool observe(u32 channel, ByteView packet) {
    if (!may_include(channel)) return false;
    BlockWalk walk(Framing::kPillar, packet.data(), static_cast<u32>(packet.size()));
    u32 length = 0;
    while (const u8* message = walk.next(length)) {
      const u32 type = pillar::type_of(message);
      if (type == pillar::kSummary) with_summaries_.add(channel);
      if (type >= pillar::kAdd && type <= pillar::kRetailInterest) with_orders_.add(channel);
    }
    return includes(channel);
  }

  [[nodiscard]] bool includes(u32 channel) const { return with_summaries_.contains(channel) && may_include(channel); }
  [[nodiscard]] bool may_include(u32 channel) const { return !with_orders_.contains(channel); }

 private:
  ChannelSet with_summaries_{};
  ChannelSet with_orders_{};
};

}  // namespace depthwall
