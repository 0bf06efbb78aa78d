#include "node/sequence/time/packet_stamp.hpp"

#include "common/base/time_text.hpp"
#include "kernels/decode/decode.hpp"

namespace depthwall {
namespace {

std::optional<Stamp> pitch_stamp(const u8* message, u32 length) {
  const u8 type = message[1];
  if ((type != pitch::kTime && type != pitch::kTimeReference) || length < pitch::needed_bytes(type)) return {};
  Stamp stamp{pitch::clock_in(message)};
  Nanos said = 0;
  if (type == pitch::kTime && length >= pitch::kTimeWithEpochBytes) {
    said = as_instant(load_little<4>(message + 6) * kSecond);
  } else if (type == pitch::kTimeReference && length >= pitch::message_bytes(type)) {
    const Nanos midnight = as_instant(load_little<4>(message + 2) * kSecond);
    said = new_york_instant(new_york_day(midnight), *stamp.time_of_day);
    const auto digits = static_cast<int>(load_little<4>(message + 14) & INT32_MAX);
    stamp.trading_date = date_of(digits / 10'000, digits / 100 % 100, digits % 100).value_or(kNoDate);
  }
  if (is_dated(said) && new_york_time_of_day(said) == stamp.time_of_day) stamp.instant = said;
  return stamp;
}

std::optional<Stamp> stamp_in(Feed feed, const u8* message, u32 length) {
  if (feed == Feed::kPitch) return pitch_stamp(message, length);
  if (feed == Feed::kItch) {
    const Nanos time = itch::stamp_of(message, length);
    return time < 0 ? std::nullopt : std::optional(Stamp{time});
  }
  const Message decoded = decode(feed, message, length);
  // An order that a refresh repeats keeps the time at which it came, perhaps days ago.
  const bool is_old = feed == Feed::kPillar && decoded.action == Action::kAdd;
  if (decoded.time_is_offset || decoded.time == 0 || is_old) return {};
  return Stamp{.instant = decoded.time};
}

}  // namespace

std::optional<Stamp> first_stamp(Feed feed, Framing framing, ByteView packet) {
  BlockWalk walk(framing, packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (const std::optional<Stamp> stamp = stamp_in(feed, message, length)) return stamp;
  }
  return {};
}

std::optional<Stamp> first_exact_stamp(Feed feed, Framing framing, ByteView packet) {
  BlockWalk walk(framing, packet.data(), static_cast<u32>(packet.size()));
  std::optional<Stamp> stamp;
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    const Message decoded = decode(feed, message, length);
    if (!stamp) {
      stamp = stamp_in(feed, message, length);
      if (stamp && decoded.action != Action::kSetClock) break;
    } else if (decoded.time_is_offset) {
      const Nanos offset = lesser(decoded.time, kSecond - 1);
      if (stamp->time_of_day) *stamp->time_of_day += offset;
      if (stamp->instant) *stamp->instant += offset;
      break;
    }
  }
  return stamp;
}

Nanos reset_time(Feed feed, Framing framing, ByteView packet) {
  if (feed != Feed::kPillar) return kNever;
  u32 length = 0;
  const u8* message = BlockWalk(framing, packet.data(), static_cast<u32>(packet.size())).next(length);
  const bool is_reset = message != nullptr && length >= pillar::message_bytes(pillar::kSequenceReset) &&
                        pillar::type_of(message) == pillar::kSequenceReset;
  return is_reset ? pillar::time_at(message + 4) : kNever;
}

void append_instants(Feed feed, const PacketDescriptor& packet, std::vector<Nanos>& instants) {
  BlockWalk walk(packet.framing, packet.address, packet.length);
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (const std::optional<Stamp> stamp = stamp_in(feed, message, length))
      instants.push_back(stamp->time_of_day ? DayAnchor(packet.day).instant_of(*stamp->time_of_day)
                                            : stamp->instant.value_or(0));
  }
}

}  // namespace depthwall
