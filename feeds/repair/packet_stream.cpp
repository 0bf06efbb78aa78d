#include "feeds/repair/packet_stream.hpp"

#include <algorithm>
#include <utility>

#include "common/service/log.hpp"
#include "feeds/repair/snapshot_recovery.hpp"

namespace depthwall {

bool PacketStream::read(const std::function<void(ByteView message)>& take) {
  if (is_garbled_ || buffer_.fill_from(*server_) == 0) return false;
  for (ByteView rest; !is_garbled_ && (rest = buffer_.unread()).size() >= 2;) {
    const auto bytes = static_cast<u32>(load_little<2>(rest.data()));
    if (rest.size() < bytes) break;
    BlockWalk walk(framing_, rest.data(), bytes);
    if (walk.at_end()) take({});
    u32 length = 0;
    while (const u8* message = walk.next(length)) take({message, length});
    is_garbled_ = !walk.at_end();
    buffer_.consume(bytes);
  }
  return true;
}

bool StandingStream::keep_up(Nanos now) {
  if (!stream_) {
    if (now < dial_at_) return false;
    stream_ = std::make_unique<PacketStream>(dial_, framing_);
    dial_at_ = now;
  }
  if (!opened_at_ && stream_->is_open()) {
    opened_at_ = now;
    return true;
  }
  if (const std::string ending = stream_->ending(); !ending.empty()) {
    hang_up(ending, now);
  } else if (!opened_at_ && now - dial_at_ >= kServerAnswerMax) {
    hang_up("the server is silent", now);
  }
  return false;
}

void StandingStream::hang_up(const std::string& why, Nanos now) {
  constexpr Nanos kSpacingMost = 20 * kMinute;  // Under 100 logins a day.
  const bool has_lasted = opened_at_ && now - *opened_at_ > kSpacingMost;
  if (opened_at_) spacing_ = std::clamp(has_lasted ? 0 : 2 * spacing_, kSecond, kSpacingMost);
  dial_at_ = now + (opened_at_ ? spacing_ : kSecond);
  if (std::exchange(last_warning_, why) != why || opened_at_) {
    log_warning("{}: {}; the next try is in {} s", title_, why, (dial_at_ - now) / kSecond);
  }
  stream_.reset();
  opened_at_.reset();
}

}  // namespace depthwall
