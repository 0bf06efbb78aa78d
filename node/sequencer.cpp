#include "node/sequencer.hpp"

#include <algorithm>

#include "node/routine_packets.hpp"

namespace depthwall {

Sequencer::Sequencer(Feed feed, RxRing& ring, const ReorderWindow& window, Overdue overdue, u32 lines)
    : feed_(feed),
      ring_(ring),
      window_(window),
      overdue_(overdue),
      sessions_(feed, std::max(20 * window.wait, kSecond)),
      line_loss_(lines, std::max(window.wait, ReorderWindow{}.wait)) {}

u32 Sequencer::room() const {
  if (switching_) return 0;
  // After a repair there can be seconds of held packets to release, and the lines must be read meanwhile.
  if (overdue_ == Overdue::kGiveUp && (held_.size() >= window_.packets || holds_expected())) return 0;
  return ring_.free_slots();
}

double Sequencer::buffer_fill() const {
  return static_cast<double>(held_.bytes()) / static_cast<double>(window_.buffer_bytes);
}

bool Sequencer::was_given_up(u64 sequence) const {
  if (given_up_.empty() || given_up_.back().last < sequence) return false;
  return std::ranges::lower_bound(given_up_, sequence, {}, &Gap::last)->first <= sequence;
}

bool Sequencer::brings_news(Line line, MessageRange messages) {
  const u64 end = messages.sequence + messages.count;
  const u64 known = std::max(missing_.announced(), messages.sequence);
  const u64 fresh = missing_.arrive(messages.sequence, end);
  if (fresh == 0) {
    ++(was_given_up(messages.sequence) ? counters_.late : counters_.duplicates);
    return false;
  }
  counters_.wins[line] += fresh;
  counters_.recovered += fresh - (std::max(end, known) - known);
  return true;
}

void Sequencer::push(ByteView packet, Framing framing, u64 sequence, u16 count, Nanos received_unix) {
  ring_.push({packet.data(), sequence, static_cast<u32>(packet.size()), 0, count,
              static_cast<u16>(expected_ - sequence), framing},
             received_unix);
  expected_ = sequence + count;
  ++counters_.used;
}

bool Sequencer::offer(Line line, std::span<u8> packet, Nanos received_unix) {
  return line == kRepair ? admit(line, packet, received_unix, true)
                         : RoutinePackets(*this).offer(line, packet, received_unix);
}

void Sequencer::offer_copy(Line line, std::span<u8> packet, Nanos received_unix) {
  admit(line, packet, received_unix, false);
}

void Sequencer::offer_unframed(ByteView messages, u16 count, Nanos received_unix) {
  ++counters_.packets[kLineA];
  counters_.wins[kLineA] += missing_.arrive(expected_, expected_ + count);
  line_loss_.arrive(kLineA, expected_, expected_ + count);
  push(messages, Framing::kBare, expected_, count, received_unix);
}

void Sequencer::start_session(u64 first_seen) {
  switching_ = counters_.sessions++ > 0;
  line_loss_.settle(missing_.announced());
  line_loss_.start_at(switching_ ? 1 : first_seen);  // What was sent before the node listened is no line's fault.
  counters_.lost += missing_.announced() - expected_;
  counters_.gaps += missing_.ranges().size();
  counters_.late += held_.size();
  expected_ = overdue_below_ = 1;
  missing_ = MissingRanges();
  held_ = {};
  deadlines_.clear();
  first_gap_.reset();
  given_up_.clear();
  paused_ = ended_ = unsequenced_ = false;
}

// The header of a packet that belongs to the session in progress, or that has just begun one.
std::optional<PacketHeader> Sequencer::vet(Line line, ByteView packet) {
  constexpr u64 kBelievableJump = 1 << 20;
  const std::optional<PacketHeader> header = read_header(feed_, packet);
  const bool is_current = header && sessions_.is_current(*header);
  const bool routine = is_current && header->sequence == expected_ && line != kRepair;
  if (!header || (!routine && !is_well_formed(feed_, packet, *header))) {
    ++counters_.malformed;
    if (is_current && line != kRepair && header->sequence < expected_ + kBelievableJump) {
      missing_.announce(header->sequence + header->count);
    }
    return {};
  }
  const SessionTracker::Verdict verdict = line == kRepair ? sessions_.judge_repair(*header, packet)
                                                          : sessions_.judge(line, *header, packet, expected_, now_);
  if (verdict == SessionTracker::Verdict::kOther) {
    ++counters_.duplicates;
    return {};
  }
  if (verdict == SessionTracker::Verdict::kNew) start_session(std::max<u64>(header->sequence, 1));
  if (line != kRepair) ++counters_.in_session;
  return header;
}

bool Sequencer::admit(Line line, std::span<u8> packet, Nanos received_unix, bool in_ring) {
  ++counters_.packets[line];
  std::optional<PacketHeader> header = vet(line, packet);
  if (!header) return false;
  if (header->sequence == 0 && feed_ == Feed::kItch) {
    // Some tools zero the field when they rewrap messages. Arrival order is then all there is to go by.
    unsequenced_ = true;
    header->sequence = missing_.announced();
    store_big<8>(packet.data() + 10, header->sequence);
  }

  const u64 end = header->sequence + header->count;
  if (line != kRepair) line_loss_.arrive(line, header->sequence, end);
  ended_ |= header->ends_session;
  const bool is_due = header->sequence <= expected_ && !paused_;
  constexpr std::size_t kRepairReserveBytes = 1 << 20;  // Or a full buffer would drop what can empty it.
  const bool is_full = held_.bytes() >= window_.buffer_bytes + (line == kRepair ? kRepairReserveBytes : 0);
  if (header->count == 0 || (!is_due && overdue_ == Overdue::kLeaveOpen && is_full)) {
    ++(header->count == 0 ? counters_.heartbeats : counters_.unbuffered);
    missing_.announce(end);
    return false;
  }
  if (!brings_news(line, {header->sequence, header->count})) return false;
  if (is_due && in_ring && !switching_) {
    push(packet, network_framing(feed_), header->sequence, header->count, received_unix);
    return true;
  }
  held_.add(header->sequence, packet, header->count, received_unix);
  ++packets_held_;
  return false;
}

int Sequencer::release_held() {
  int released = 0;
  for (; holds_expected() && released < 16384; ++released, held_.pop()) {
    const HeldPackets::Packet& held = held_.first();
    if (held_.first_sequence() + held.count <= expected_) {
      ++counters_.duplicates;
      continue;
    }
    u8* room = paused_ || !ring_.has_spare_room() ? nullptr : ring_.reserve(held.bytes.size());
    if (room == nullptr) break;
    std::ranges::copy(held.bytes, room);
    ring_.keep(held.bytes.size());
    push({room, held.bytes.size()}, network_framing(feed_), held_.first_sequence(), held.count, held.received_unix);
  }
  return released;
}

void Sequencer::give_up_gap() {
  constexpr std::size_t kRemembered = 1024;
  if (!has_open_gap()) return;
  const Gap gap{expected_, gap_end() - 1};
  if (!first_gap_) first_gap_ = gap;
  if (given_up_.size() == kRemembered) given_up_.pop_front();
  given_up_.push_back(gap);
  ++counters_.gaps;
  expected_ = gap.last + 1;
  counters_.lost += missing_.write_off(expected_);
}

void Sequencer::skip_to(u64 sequence) {
  counters_.superseded += sequence - expected_;
  missing_.write_off(sequence);
  expected_ = sequence;
  first_gap_.reset();
}

void Sequencer::start_over() {
  counters_.repeated += expected_ - 1;
  missing_.reopen(expected_);
  overdue_below_ = std::max(overdue_below_, expected_);
  expected_ = 1;
  first_gap_.reset();
  given_up_.clear();
  switching_ = true;
}

void Sequencer::watch_deadlines() {
  if (missing_.ranges().empty()) {
    deadlines_.clear();
    return;
  }
  const u64 highest_missing = missing_.ranges().rbegin()->second;
  if (highest_missing > (deadlines_.empty() ? overdue_below_ : deadlines_.back().sequence)) {
    deadlines_.push_back({now_ + window_.wait, packets_held_ + window_.packets, highest_missing});
  }
  for (; !deadlines_.empty(); deadlines_.pop_front()) {
    if (deadlines_.front().time > now_ && deadlines_.front().packets_held > packets_held_) break;
    overdue_below_ = std::max(overdue_below_, deadlines_.front().sequence);
  }
}

int Sequencer::step(Nanos now, bool no_more_input) {
  now_ = now;
  if (switching_) return 0;
  line_loss_.step(now, missing_.announced());
  if (no_more_input) line_loss_.settle(missing_.announced());
  int work = release_held();
  watch_deadlines();
  while (overdue_ == Overdue::kGiveUp && has_open_gap() &&
         (expected_ < overdue_below_ || no_more_input || held_.size() >= window_.packets || buffer_fill() >= 1)) {
    give_up_gap();
    work += 1 + release_held();
  }
  return work;
}

}  // namespace depthwall
