#include "node/capture/gate/packet_gate.hpp"

#include <algorithm>

#include "feeds/decode.hpp"
#include "feeds/own_packets.hpp"
#include "feeds/packet_header.hpp"
#include "feeds/packet_stamp.hpp"

namespace depthwall {
namespace {

// Makes the header of a whole packet fit a part of it, which lacks its first messages.
void fit_header(Framing framing, Bytes& part, u64 skipped, u64 skipped_bytes, u64 count) {
  u8* header = part.data();
  const u64 sequence = as_sent(framing, header_sequence(framing, header) + skipped);
  if (framing == Framing::kMoldUdp64) {
    store_big<8>(header + 10, sequence);
    store_big<2>(header + 18, count);
  } else if (framing == Framing::kIexTp) {
    store_little<2>(header + 12, part.size() - kIexHeaderBytes);
    store_little<2>(header + 14, count);
    store_little<8>(header + 16, load_little<8>(header + 16) + skipped_bytes);
    store_little<8>(header + 24, sequence);
  } else {
    store_little<2>(header, part.size());
    header[framing == Framing::kPitch ? 2 : 3] = static_cast<u8>(count);
    store_little<4>(header + 4, sequence);
  }
}

Nanos if_known(Nanos arrival) { return is_dated(arrival) && is_instant(arrival) ? arrival : 0; }

}  // namespace

Nanos PacketGate::estimate(Nanos arrival) const { return last_stamp_ + std::max<Nanos>(arrival - last_arrival_, 0); }

// A stray stamp would hold up all that follows it, so it counts as of its arrival.
Nanos PacketGate::instant_of(const Stamp& stamp, Nanos arrival, Origin origin) {
  using Arrival = DateEvidence::Arrival;
  const Nanos instant =
      gate_.instant_of(stamp, arrival, origin == Origin::kNetwork ? Arrival::kInAnyCase : Arrival::kIfItAgrees);
  const bool kept_time = std::exchange(keeps_time_, std::abs(instant - arrival) <= kMinute);
  if (kept_time && instant > arrival + kMinute) return estimate(arrival);
  fronts_queue_->second = instant - instant % kSecond;
  fronts_queue_->may_lack_second = false;
  return instant;
}

// The arrival tells the second where the line may have lost it. A Pillar channel also has several clocks, and one may
// still be in the second that another has left.
Nanos PacketGate::instant_of_offset(Nanos offset, Nanos arrival) {
  if (!gate_.clock().has_begun()) return 0;
  const Queue& queue = *fronts_queue_;
  const Nanos latest = gate_.clock().latest();
  const Nanos instant = (queue.second != 0 ? queue.second : latest - latest % kSecond) + offset;
  if (!keeps_time_) return instant;
  const Nanos early = (queue.latency != 0 ? arrival - queue.latency : estimate(arrival)) - instant;
  if (queue.may_lack_second && early > 0) return instant + (early + kSecond / 2) / kSecond * kSecond;
  const bool may_lag = has_several_clocks(feed_) || queue.second == 0;
  return instant - (may_lag && early < -kSecond * 9 / 10 ? kSecond : 0);
}

void PacketGate::read_stamps(const Sequencer& sequencer, ByteView packet, Nanos arrival) {
  const Framing framing = network_framing(feed_);
  const PacketHeader header = read_header(feed_, packet).value_or(PacketHeader());
  front_.sequence = header.sequence;
  front_.channel = has_channels(feed_) ? header.channel.value_or(front_.route.address) : 0;
  front_.messages.clear();
  has_stamp_ = false;
  heard_at_ = arrival;
  Queue& queue = *(fronts_queue_ = &queues_[{front_.route.only_fills() ? kRepair : front_.route.line, front_.channel}]);
  if (front_.route.only_fills())
    return front_.messages.push_back({is_empty() ? 0 : waiting_until_, static_cast<u32>(packet.size())});

  queue.may_lack_second |= std::exchange(queue.next_sequence, header.sequence + header.count) != header.sequence;
  const Origin origin =
      gate_.clock().has_begun() || !names_sessions(feed_) ? sequencer.origin() : origin_of(feed_, header.session);
  Nanos due = 0;
  BlockWalk walk(framing, packet.data(), static_cast<u32>(packet.size()));
  for (u32 begin = header_bytes(framing), length = 0; front_.messages.size() < header.count;) {
    const u8* message = walk.next(length);
    if (message == nullptr) break;
    const auto end = static_cast<u32>(message + length - packet.data());
    Nanos instant = 0;
    if (const auto stamp = first_stamp(feed_, bare_framing(feed_), packet.subspan(begin, end - begin))) {
      instant = instant_of(*stamp, arrival, origin);
    } else if (const depthwall::Message decoded = decode(feed_, message, length); decoded.time_is_offset) {
      instant = instant_of_offset(decoded.time, arrival);
    }
    if (instant != 0) {
      has_stamp_ = true;
      last_stamp_ = instant;
      last_arrival_ = arrival;
      queue.latency = arrival - instant;
    }
    front_.messages.push_back({due = std::max(due, instant), begin = end});
  }
  if (has_stamp_ && header.sequence != 0 && front_.messages.size() == header.count && walk.at_end()) return;
  // A heartbeat may end its session, or tell of a gap, so it waits for its time too.
  if (!has_stamp_ && keeps_time_) due = estimate(arrival) - kLookahead;
  front_.messages.assign(1, {due, static_cast<u32>(packet.size())});
}

// Something of the channel waits, but on no line is it the next message.
bool PacketGate::lacks_next(const Channel& channel) const {
  u64 first = UINT64_MAX;
  const auto look_at = [&](const Packet& packet) {
    if (packet.channel == channel.number() && packet.sequence != 0 && !packet.route.only_fills())
      first = std::min(first, packet.sequence + packet.offered);
  };
  for (const auto& [key, queue] : queues_) {
    if (!queue.packets.empty()) look_at(queue.packets.front());
  }
  if (has_front_) look_at(front_);
  return first != UINT64_MAX && first > channel.missing().announced();
}

bool PacketGate::hold(const Sequencer& sequencer) {
  if (first_due() != nullptr) return false;
  gate_.hold();
  if (std::ranges::any_of(sequencer.channels(), [&](const Channel* one) { return lacks_next(*one); }))
    gate_.note_hole();
  return false;
}

bool PacketGate::admits(const Sequencer& sequencer, ByteView packet, Route route, Nanos arrival) {
  if (!std::exchange(has_front_, true)) {
    front_.route = route;
    ++front_.number;
    read_stamps(sequencer, packet, if_known(arrival));
  }
  if (front_.due() - kLookahead <= gate_.until() && waiting_bytes_ < kWaitingBytesMax) return true;
  gate_.note_waiting(front_.due());
  return hold(sequencer);
}

bool PacketGate::keeps(ByteView packet) {
  if (fronts_queue_->packets.empty() && front_.messages.back().due <= gate_.until()) {
    if (has_stamp_) gate_.note_trading();
    return false;
  }
  if (packet.empty()) return true;
  waiting_until_ = std::max(is_empty() ? 0 : waiting_until_, front_.messages.back().due);
  fronts_queue_->packets.emplace_back(front_).bytes.assign(packet.begin(), packet.end());
  waiting_bytes_ += packet.size();
  return true;
}

bool PacketGate::admits_other(const Sequencer& sequencer, Nanos arrival) {
  if (!is_empty()) return hold(sequencer);
  if (!keeps_time_ || gate_.passes(estimate(if_known(arrival)) - kLookahead, true)) return true;
  if (gate_.until() > estimate(heard_at_) + kSilenceMax) gate_.note_hole();  // Its node may have been down.
  return false;
}

bool PacketGate::admits_end(const Sequencer& sequencer) { return is_empty() || hold(sequencer); }

PacketGate::Queue* PacketGate::first_due() {
  Queue* first = nullptr;
  for (auto& [key, queue] : queues_) {
    if (queue.packets.empty()) continue;
    const Packet& packet = queue.packets.front();
    if (packet.due() > gate_.until()) {
      gate_.note_waiting(packet.due());
    } else if (first == nullptr || packet.number < first->packets.front().number) {
      first = &queue;
    }
  }
  return first;
}

// False while the ring has no room for it.
bool PacketGate::offer_due_part(Sequencer& sequencer, Packet& packet) {
  const Framing framing = network_framing(feed_);
  const std::size_t due =
      std::ranges::upper_bound(packet.messages, gate_.until(), {}, &Message::due) - packet.messages.begin();
  ByteView bytes = packet.bytes;
  if (packet.offered != 0 || due != packet.messages.size()) {
    const u32 header = header_bytes(framing);
    const u32 begin = packet.offered == 0 ? header : packet.messages[packet.offered - 1].end;
    part_.assign(bytes.begin(), bytes.begin() + header);
    part_.insert(part_.end(), bytes.begin() + begin, bytes.begin() + packet.messages[due - 1].end);
    fit_header(framing, part_, packet.offered, begin - header, due - packet.offered);
    bytes = part_;
  }
  u8* const place = sequencer.room() == 0 ? nullptr : sequencer.copy_in(bytes);
  if (place == nullptr) return false;
  const std::span copy(place, bytes.size());
  const auto [line, address, is_line_b_behind] = packet.route;
  if (is_line_b_behind) {
    sequencer.offer_behind(copy, unix_now(), address);
  } else if (line == kRepair) {
    sequencer.offer_copy(kRepair, copy, unix_now(), address);
  } else {
    sequencer.offer(line, copy, unix_now(), address);
  }
  if (packet.messages[due - 1].due != 0) gate_.note_trading();
  packet.offered = due;
  return true;
}

int PacketGate::release(Sequencer& sequencer) {
  int work = 0;
  for (Queue* queue = nullptr; work < 1024 && (queue = first_due()) != nullptr; ++work) {
    Packet& packet = queue->packets.front();
    if (!offer_due_part(sequencer, packet)) return work + 1;
    if (packet.offered != packet.messages.size()) continue;
    waiting_bytes_ -= packet.bytes.size();
    queue->packets.pop_front();
  }
  return work;
}

}  // namespace depthwall
