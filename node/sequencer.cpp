#include "node/sequencer.hpp"

#include <algorithm>

namespace depthwall {

u32 Sequencer::room() const {
  if (switching_ || held_.size() >= kHeldPacketsMax || holds_expected()) return 0;
  return ring_.free_slots();
}

void Sequencer::offer(Line line, std::span<u8> packet, Nanos received_unix) {
  admit(line, packet, received_unix, true);
}

void Sequencer::offer_copy(Line line, std::span<u8> packet, Nanos received_unix) {
  admit(line, packet, received_unix, false);
}

void Sequencer::offer_unframed(ByteView messages, u16 count, Nanos received_unix) {
  ++counters_.packets[kLineA];
  ring_.push({messages.data(), expected_, static_cast<u32>(messages.size()), 0, count, 0, Framing::kBare},
             received_unix);
  announced_ = expected_ += count;
}

void Sequencer::start_session() {
  switching_ = counters_.sessions++ > 0;
  expected_ = announced_ = 1;
  held_.clear();
  deadlines_.clear();
  first_gap_.reset();
  ended_ = unsequenced_ = false;
}

// The header of a packet that belongs to the session in progress, or that has just begun one.
std::optional<PacketHeader> Sequencer::vet(Line line, ByteView packet) {
  constexpr u64 kBelievableJump = 1 << 20;
  const std::optional<PacketHeader> header = read_header(feed_, packet);
  const bool is_current = header && sessions_.is_current(*header);
  const bool routine = is_current && header->sequence == expected_;  // The engine checks these itself.
  if (!header || (!routine && !is_well_formed(feed_, packet, *header))) {
    ++counters_.malformed;
    if (is_current && header->sequence < expected_ + kBelievableJump) {
      announced_ = std::max(announced_, header->sequence + header->count);
    }
    return {};
  }
  const SessionTracker::Verdict verdict = sessions_.judge(line, *header, packet, expected_, now_);
  if (verdict == SessionTracker::Verdict::kOther) {
    ++counters_.duplicates;
    return {};
  }
  if (verdict == SessionTracker::Verdict::kNew) start_session();
  ++counters_.in_session;
  return header;
}

void Sequencer::admit(Line line, std::span<u8> packet, Nanos received_unix, bool in_ring) {
  ++counters_.packets[line];
  std::optional<PacketHeader> header = vet(line, packet);
  if (!header) return;
  if (header->sequence == 0 && feed_ == Feed::kItch) {
    // Some tools zero the field when they rewrap messages. Arrival order is then all there is to go by.
    unsequenced_ = true;
    header->sequence = announced_;
    store_big<8>(packet.data() + 10, announced_);
  }

  const u64 end = header->sequence + header->count;
  const bool fills_gap = has_open_gap();
  announced_ = std::max(announced_, end);
  ended_ |= header->ends_session;
  if (header->count == 0) return;
  if (end <= expected_) {
    ++counters_.duplicates;
  } else if (header->sequence <= expected_ && in_ring && !switching_) {
    if (fills_gap) counters_.recovered += end - expected_;
    push(packet, header->sequence, header->count, received_unix);
  } else if (Held& held = held_[header->sequence]; header->count > held.count) {
    held = {Bytes(packet.begin(), packet.end()), header->count, received_unix};
  }
}

void Sequencer::push(ByteView packet, u64 sequence, u16 count, Nanos received_unix) {
  ring_.push({packet.data(), sequence, static_cast<u32>(packet.size()), 0, count,
              static_cast<u16>(expected_ - sequence), network_framing(feed_)},
             received_unix);
  expected_ = sequence + count;
}

int Sequencer::release_held() {
  int released = 0;
  for (; holds_expected(); ++released) {
    const auto& [sequence, held] = *held_.begin();
    if (sequence + held.count > expected_) {
      u8* room = ring_.free_slots() == 0 ? nullptr : ring_.reserve(held.packet.size());
      if (room == nullptr) break;
      std::ranges::copy(held.packet, room);
      ring_.keep(held.packet.size());
      push({room, held.packet.size()}, sequence, held.count, held.received_unix);
    }
    held_.erase(held_.begin());
  }
  return released;
}

void Sequencer::give_up_gap() {
  const u64 resume = held_.empty() ? announced_ : held_.begin()->first;
  if (!first_gap_) first_gap_ = Gap{expected_, resume - 1};
  ++counters_.gaps;
  counters_.lost += resume - expected_;
  expected_ = resume;
}

int Sequencer::step(Nanos now, bool no_more_input) {
  now_ = now;
  if (switching_) return 0;
  int work = release_held();
  if (has_open_gap() && (deadlines_.empty() || deadlines_.back().second < announced_)) {
    deadlines_.emplace_back(now + gap_wait_, announced_);
  }
  while (true) {
    while (!deadlines_.empty() && deadlines_.front().second <= expected_) deadlines_.pop_front();
    const bool overdue = !deadlines_.empty() && deadlines_.front().first <= now;
    const bool hopeless = overdue || no_more_input || held_.size() >= kHeldPacketsMax;
    if (!has_open_gap() || !hopeless) return work;
    give_up_gap();
    work += 1 + release_held();
  }
}

}  // namespace depthwall
