#include "feeds/itch/second_day_watch.hpp"

#include <fmt/core.h>

#include "common/base/time_text.hpp"
#include "feeds/itch/decoder.hpp"

namespace depthwall {

void SecondDayWatch::observe(const PacketDescriptor& packet, Nanos before, Nanos now, u32 anchor) {
  constexpr Nanos kStepBackMax = 10 * kMinute;
  if (!suspicion_.empty()) return;
  const Nanos reached = before == last_.to ? lesser(before, last_.from) : before;  // A lone stamp may be a stray.
  last_ = {before, now};
  // Without a date, any night may be the one on which the clock goes back.
  const bool may_be_autumn = !is_dated(now) && now % kDay >= kHour && before - now + now % kDay <= 2 * kHour;
  if (!is_alert() && now < reached - kStepBackMax && !may_be_autumn) {
    step_ = last_;
    sequence_ = packet.sequence;
    behind_ = 0;
  }
  BlockWalk walk(packet.framing, packet.address, packet.length);
  u32 length = 0;
  for (const u8* message = nullptr; is_alert() && (message = walk.next(length)) != nullptr;) {
    const Nanos stamp = itch::stamp_of(message, length);
    if (stamp < 0 || message[itch::session_bytes(message[0])] == 'B') continue;  // A break may bear its trade's time.
    if (DayAnchor(anchor).instant_of(stamp) >= step_.from - kStepBackMax) {
      step_ = {};
    } else if (++behind_ == 2) {
      suspicion_ = fmt::format("the stamps go back from {} to {} at sequence {}, as if a second day began there",
                               format_time(step_.from), format_time(step_.to), sequence_);
    }
  }
}

}  // namespace depthwall
