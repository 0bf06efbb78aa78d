#include "node/sequencer.hpp"

#include <algorithm>

namespace depthwall {
namespace {

ByteView first_message(Feed feed, ByteView packet) {
  u32 length = 0;
  const u8* message = BlockWalk(network_framing(feed), packet.data(), static_cast<u32>(packet.size())).next(length);
  return message == nullptr ? ByteView{} : ByteView{message, length};
}

}  // namespace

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

bool Sequencer::is_restart(const PacketHeader& header, ByteView packet) const {
  if (header.sequence != 1 || header.count == 0 || expected_ == 1) return false;
  return !std::ranges::equal(first_message(feed_, packet), opening_message_);
}

void Sequencer::switch_session(const SessionId& session) {
  if (session_ && *session_ != session) past_sessions_.push_back(*session_);
  if (past_sessions_.size() > 16) past_sessions_.pop_front();
  switching_ = session_.has_value();
  session_ = session;
  expected_ = announced_ = 1;
  held_.clear();
  deadlines_.clear();
  opening_message_.clear();
  first_gap_.reset();
  ended_ = unsequenced_ = false;
  ++counters_.sessions;
}

void Sequencer::admit(Line line, std::span<u8> packet, Nanos received_unix, bool in_ring) {
  ++counters_.packets[line];
  std::optional<PacketHeader> header = read_header(feed_, packet);
  const bool routine = header && header->session == session_ && header->sequence <= expected_ && header->sequence > 1;
  if (!header || (!routine && !is_well_formed(feed_, packet, *header))) {
    ++counters_.malformed;
    return;
  }
  if (!routine) {
    if (std::ranges::find(past_sessions_, header->session) != past_sessions_.end()) {
      ++counters_.duplicates;
      return;
    }
    if (header->session != session_ || is_restart(*header, packet)) switch_session(header->session);
    if (header->sequence == 0 && feed_ == Feed::kItch) {
      // Some tools zero the field when they rewrap messages. Arrival order is then all there is to go by.
      unsequenced_ = true;
      header->sequence = announced_;
      store_big<8>(packet.data() + 10, announced_);
    }
    if (header->sequence == 1 && header->count != 0) {
      const ByteView opening = first_message(feed_, packet);
      opening_message_.assign(opening.begin(), opening.end());
    }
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
