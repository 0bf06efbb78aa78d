#include "node/sequence/channel.hpp"

#include <algorithm>
#include <utility>

#include "node/incidents/incident_journal.hpp"

namespace depthwall {

Channel::Channel(Sequencing& venue, u8 number)
    : venue_(venue),
      number_(number),
      sessions_(venue, number),
      fingerprints_(venue.feed),
      line_loss_(venue.lines, std::max(venue.window.wait, ReorderWindow{}.wait)) {
  if (venue.lines > 1) fingerprints_.expect_second_line();
}

void Channel::keep_journal(IncidentJournal& journal) {
  journal_ = &journal.follow(*this, line_loss_);
  line_loss_.keep_journal(*journal_);
}

bool Channel::is_trading() const {
  return had_message_at_ && venue_.now - *had_message_at_ < kHour && silence() < 3 * kSecond;
}

bool Channel::is_over() const {
  return (session_ended() && !sessions_.has_unsettled_jump()) || last_message_before_ == missing_.announced();
}

bool Channel::is_contested() const {
  for (const Line line : {kLineA, kLineB}) {
    if (venue_.is_wrong[line] && sessions_.is_proven(line) && !sessions_.is_proven(other_line(line))) return true;
  }
  return sessions_.is_contested() ||
         (recent_mismatches_ >= kPacketsToBelieve && venue_.now - mismatch_at_ < kSessionSilence);
}

bool Channel::was_fleeting() const {
  constexpr u64 kBurst = 16;
  return packets_heard_ - packets_before_ <= kBurst && heard_at_ - first_heard_at_ < kSessionSilence &&
         (was_joined_late_ || !has_had_heartbeat_) && !is_over();
}

SessionId Channel::label_on(Line line) const {
  if (line == kRepair) return session();
  return labels_[labels_[line] == SessionId{} ? 1 - line : line];
}

bool Channel::label(Line line, const SessionId& id) {
  const bool is_late = sessions_.is_proven(line) && std::exchange(has_old_label_, false);
  if (is_late || label_on(line) == SessionId{}) sessions_.adopt(id);
  if (is_late && labels_[other_line(line)] == labels_[line]) labels_[other_line(line)] = id;
  labels_[line] = id;
  return is_late;
}

bool Channel::was_given_up(u64 sequence) const {
  if (given_up_.empty() || given_up_.back().last < sequence) return false;
  return std::ranges::lower_bound(given_up_, sequence, {}, &Gap::last)->first <= sequence;
}

bool Channel::brings_news(Line line, MessageRange messages) {
  const u64 end = messages.sequence + messages.count;
  const u64 known = std::max(missing_.announced(), messages.sequence);
  const u64 fresh = missing_.arrive(messages.sequence, end);
  if (fresh == 0) {
    ++(was_given_up(messages.sequence) ? counters_.late : counters_.duplicates);
    return false;
  }
  counters_.wins[line] += fresh;
  const u64 recovered = fresh - (std::max(end, known) - known);
  counters_.recovered += recovered;
  messages_recovered_ += recovered;
  return true;
}

void Channel::push(ByteView packet, Framing framing, u64 sequence, u16 count, Nanos received_unix) {
  venue_.ring.push({packet.data(), sequence, static_cast<u32>(packet.size()), 0, count,
                    static_cast<u16>(expected_ - sequence), framing, number_},
                   received_unix);
  ++in_ring_;
  expected_ = sequence + count;
  ++counters_.used;
  if (!is_bare(framing)) fingerprints_.record(packet, {sequence, count});
  if (!traits_of(feed()).primes_sessions) return;
  const Rebuilding said = rebuilding_in(feed(), packet.data());
  if (said != Rebuilding::kUnsaid) is_being_rebuilt_ = said != Rebuilding::kOver;
  has_failed_over_ |= said == Rebuilding::kAfterFailover;
  if (sequence == 1) foreign_product_ = foreign_product_in(feed(), packet);
}

void Channel::offer_unframed(ByteView messages, u16 count, Nanos received_unix) {
  ++counters_.packets[kLineA];
  counters_.wins[kLineA] += missing_.arrive(expected_, expected_ + count);
  line_loss_.arrive(kLineA, expected_, expected_ + count);
  push(messages, Framing::kBare, expected_, count, received_unix);
}

void Channel::count_lost(u64 messages) {
  counters_.lost += messages;
  messages_lost_ += messages;
}

void Channel::drop_session() {
  if (journal_ != nullptr) journal_->end();
  line_loss_.settle(missing_.announced());
  count_lost(missing_.announced() - expected_);
  for (const auto& [first, end] : missing_.ranges()) lose({first, end - 1});
  counters_.late += held_.size();
  venue_.held_bytes -= held_.bytes();
  expected_ = overdue_below_ = 1;
  replayed_below_ = 0;
  missing_ = MissingRanges();
  held_ = {};
  deadlines_.clear();
  fingerprints_.clear();
  gaps_ = {};
  mismatch_.reset();
  recent_mismatches_ = 0;
  snapshot_end_ = last_message_before_ = 0;
  end_ = {};
  unavailable_.clear();
  given_up_.clear();
  foreign_product_.reset();
  paused_ = unsequenced_ = has_failed_over_ = false;
}

void Channel::start_session(u64 first_seen) {
  drop_session();
  // What was sent before the node listened is no line's fault.
  const bool was_deaf = std::exchange(heard_by_downtime_, UINT64_MAX) == packets_heard_;
  const u64 first_due = sessions_begun_++ > 0 && !was_deaf ? 1 : first_seen;
  line_loss_.start_at(first_due);
  if (journal_ != nullptr) journal_->begin(first_due);
  if (!has_begun_) {
    first_heard_at_ = venue_.now;
    packets_before_ = packets_heard_;
    was_joined_late_ = first_seen > 1;
    has_had_heartbeat_ = false;
  }
  has_restarted_ = std::exchange(has_begun_, true);
  if (has_restarted_) clear_books();
  is_being_rebuilt_ = traits_of(feed()).primes_sessions;
}

void Channel::forget(bool is_renamed) {
  sessions_.retire(is_renamed, missing_.announced());
  drop_session();
  line_loss_.start_at(1);
  ++sessions_begun_;
  had_message_at_.reset();
  has_begun_ = is_being_rebuilt_ = false;
}

Channel::Standing Channel::standing() const {
  return {expected_, session(), has_begun_, {sessions_.is_proven(kLineA), sessions_.is_proven(kLineB)}};
}

void Channel::resume_at(const Standing& standing) {
  const u64 next = standing.next_sequence;
  if (standing.has_begun) {
    sessions_.resume(standing.session, next, standing.is_proven);
    start_session(1);
    labels_.fill(standing.session);
  }
  line_loss_.start_at(next);
  if (journal_ != nullptr) journal_->resume_at(next);
  missing_ = MissingRanges(next);
  expected_ = overdue_below_ = next;
  applied_ = next - 1;
  had_message_at_ = heard_at_ = venue_.heard_at = venue_.now;
  has_had_heartbeat_ = true;
  is_being_rebuilt_ = false;
}

void Channel::note_cleared() {
  stage_ = Stage::kRunning;
  has_restarted_ = false;
  applied_ = 0;
}

void Channel::note_applied(const PacketDescriptor& packet) {
  --in_ring_;
  applied_ = is_nodes_own(feed(), packet) ? 0 : packet.sequence + packet.count - 1;
}

void Channel::complete(Arrival& arrival) {
  PacketHeader& header = arrival.header;
  header.session = label_on(arrival.line);
  // After a long pause, a low sequence is a new day's.
  if (silence() < kMinute) header.sequence = unwrapped(feed(), header.sequence, missing_.announced());
  // A stray label claims only the packets that follow it out of sequence.
  if (arrival.line != kRepair && header.session != session() && sessions_.runs_on(arrival))
    header.session = labels_[arrival.line] = session();
}

Likeness Channel::compare(const PacketHeader& header, ByteView packet) {
  if (header.count == 0 || header.sequence == 0 || header.sequence >= missing_.announced()) return Likeness::kUnknown;
  const MessageRange messages{header.sequence, header.count};
  return std::max(fingerprints_.compare(packet, messages), fingerprints_.compare(packet, messages, held_));
}

// Neither copy is known to be the right one, so only rebuilding the books settles it.
void Channel::note_mismatch(Gap messages) {
  ++counters_.mismatches;
  recent_mismatches_ =
      venue_.now - std::exchange(mismatch_at_, venue_.now) < kSessionSilence ? recent_mismatches_ + 1 : 1;
  if (recent_mismatches_ >= kPacketsToBelieve) sessions_.note_lines_differ();
  if (messages.last < snapshot_end_) return;
  mismatch_ = mismatch_ ? Gap{mismatch_->first, std::max(mismatch_->last, messages.last)} : messages;
}

// An end stands until its line goes on, or the other does for longer than it may lag.
void Channel::note_end(const Arrival& arrival) {
  if (arrival.header.ends_session) {
    if (arrival.header.sequence >= missing_.announced()) end_ = {arrival.header.sequence, arrival.line, arrival.at};
  } else if (end_.sequence != 0 && arrival.header.sequence >= end_.sequence &&
             (arrival.line == end_.line || arrival.header.count != 0 || arrival.at - end_.at > venue_.patience())) {
    venue_.strays.add({Stray::Kind::kFalseEnd, std::exchange(end_, {}).line}, 1);
  }
}

void Channel::undo_jump() {
  u64 end = std::max(expected_, sessions_.furthest());
  venue_.held_bytes -= held_.bytes();
  for (; held_.size() != 0 && held_.last_sequence() + held_.last().count > end; held_.pop_last()) {
    ++counters_.duplicates;
    end = std::max(expected_, std::min(end, held_.last_sequence()));
  }
  venue_.held_bytes += held_.bytes();
  missing_.retract(end);
  line_loss_.retract(end);
  if (journal_ != nullptr) journal_->retract(end);
  overdue_below_ = std::min(overdue_below_, end);
  std::erase_if(deadlines_, [&](const Deadline& deadline) { return deadline.sequence > end; });
  if (end_.sequence > end) end_ = {};
}

// Where a feed names no session its repairs are multicast, so only what the lines have shown to exist is believed.
bool Channel::vet_repair(const Arrival& arrival, ByteView packet) {
  const PacketHeader& header = arrival.header;
  const bool is_unasked = !names_sessions(feed()) && arrival.end() > missing_.announced();
  const bool belongs = !is_unasked && sessions_.is_current(header) && header.sequence != 0 &&
                       !sessions_.may_have_restarted() &&
                       fingerprints_.compare(packet, {header.sequence, header.count}) != Likeness::kDifferent;
  counters_.duplicates += belongs ? 0 : 1;
  return belongs;
}

// Whether the packet belongs to the session in progress, or has just begun one.
bool Channel::vet(const Arrival& arrival, ByteView packet) {
  using Verdict = SessionTracker::Verdict;
  const PacketHeader& header = arrival.header;
  const bool is_current = sessions_.is_current(header);
  const bool is_live = arrival.line != kRepair;
  const bool is_next = is_current && is_live && header.sequence == expected_;
  if (!is_next && !is_well_formed(feed(), packet, header)) {
    ++counters_.malformed;
    if (is_current && is_live && header.sequence < expected_ + kNearSequence) missing_.announce(arrival.end());
    return false;
  }
  if (!is_live) return vet_repair(arrival, packet);
  if (arrival.line == kLineB) fingerprints_.expect_second_line();
  const SessionId before = session();
  const Verdict verdict =
      sessions_.judge(arrival, packet,
                      {expected_, missing_.announced(), is_current ? compare(header, packet) : Likeness::kUnknown,
                       missing_.lacks(header.sequence, arrival.end()),
                       line_loss_.has_skipped(arrival.line, header.sequence, arrival.end())});
  switch (verdict) {
    case Verdict::kSuspect: return false;
    case Verdict::kRepeat:
      line_loss_.arrive(arrival.line, header.sequence, arrival.end());
      ++(header.count != 0 && was_given_up(header.sequence) ? counters_.late : counters_.duplicates);
      return false;
    case Verdict::kNew:
      has_old_label_ = sessions_begun_ != 0 && before == session() && before != SessionId{};
      start_session(std::max<u64>(header.sequence, 1));
      break;
    case Verdict::kMismatch: note_mismatch({header.sequence, std::max(arrival.end() - 1, header.sequence)}); break;
    case Verdict::kUndoesJump: undo_jump(); break;
    case Verdict::kCurrent: break;
  }
  ++packets_heard_;
  heard_at_ = venue_.heard_at = venue_.now;
  has_had_heartbeat_ |= header.count == 0;
  if (header.count != 0) had_message_at_ = venue_.now;
  return true;
}

std::vector<Suspect> Channel::review(bool no_more_input) {
  if (const std::optional<Gap> misled = sessions_.take_misled()) {
    note_mismatch(*misled);
    undo_jump();
  }
  // What this session still has to apply goes first.
  const bool may_restart = !has_begun_ || (!is_clearing() && (paused_ || !holds_expected()));
  const bool has_ended = is_over() || (!traits_of(feed()).has_last_message && venue_.is_after_hours);
  return sessions_.review({expected_, gap_end(), has_ended, may_restart, no_more_input, held_}, fingerprints_);
}

bool Channel::admit(const Arrival& arrival, std::span<u8> packet, bool in_ring) {
  if (!vet(arrival, packet)) return false;
  Arrival own = arrival;
  const Line line = own.line;
  const PacketHeader& header = own.header;
  if (header.sequence == 0 && traits_of(feed()).may_be_unsequenced) {
    // Arrival order is all there is to go by.
    unsequenced_ = true;
    own.header.sequence = missing_.announced();
    write_sequence(packet.data(), header.sequence);
  }

  const u64 end = own.end();
  if (line != kRepair) line_loss_.arrive(line, header.sequence, end);
  if (journal_ != nullptr) journal_->note_arrival(own);
  if (line != kRepair || header.ends_session) note_end(own);
  const bool is_due = header.sequence <= expected_ && !paused_;
  constexpr std::size_t kRepairReserveBytes = 1 << 20;  // Or a full buffer would drop what can empty it.
  const bool is_full = venue_.held_bytes >= venue_.window.buffer_bytes + (line == kRepair ? kRepairReserveBytes : 0);
  if (header.count == 0 || (!is_due && venue_.overdue == Overdue::kLeaveOpen && is_full)) {
    ++(header.count == 0 ? counters_.heartbeats : counters_.unbuffered);
    if (journal_ != nullptr && header.count != 0) journal_->note_unbuffered(end);
    missing_.announce(end);
    return false;
  }
  if (!brings_news(line, {header.sequence, header.count})) return false;
  if (is_due && in_ring && !is_clearing()) {
    push(packet, network_framing(feed()), header.sequence, header.count, own.received_unix);
    return true;
  }
  const std::size_t before = held_.bytes();
  held_.add(header.sequence, packet, header.count, own.received_unix);
  venue_.held_bytes += held_.bytes() - before;
  ++packets_held_;
  return false;
}

void Channel::pop_held() {
  venue_.held_bytes -= held_.bytes();
  held_.pop();
  venue_.held_bytes += held_.bytes();
}

// Null while the ring has no spare room.
u8* Channel::copy_to_ring(ByteView bytes) {
  return venue_.ring.has_spare_room() ? venue_.ring.copy_in(bytes) : nullptr;
}

bool Channel::queue_snapshot(ByteView blocks, u64 first, u16 count) {
  const u8* room = copy_to_ring(blocks);
  if (room == nullptr) return false;
  venue_.ring.push({room, first, static_cast<u32>(blocks.size()), 0, count, 0, snapshot_framing(feed()), number_},
                   unix_now());
  ++in_ring_;
  return true;
}

void Channel::finish_snapshot() {
  applied_ = expected_ - 1;
  paused_ = is_being_rebuilt_ = false;
}

// The engine needs a reset in a batch without the channel's other packets.
int Channel::advance_clear() {
  if (!is_drained()) return 0;
  if (stage_ == Stage::kClearing) {
    stage_ = Stage::kRunning;
    return 1;
  }
  const u8* room = copy_to_ring(std::array<u8, 16>{});
  if (room == nullptr) return 0;
  venue_.ring.push({room, 0, 0, 0, 1, 0, Framing::kReset, number_}, unix_now());
  ++in_ring_;
  stage_ = Stage::kClearing;
  return 1;
}

int Channel::release_held() {
  int released = 0;
  for (; holds_expected() && released < 16384; ++released, pop_held()) {
    const HeldPackets::Packet& held = held_.first();
    if (held_.first_sequence() + held.count <= expected_) {
      ++counters_.duplicates;
      continue;
    }
    const u8* room = paused_ ? nullptr : copy_to_ring(held.bytes);
    if (room == nullptr) break;
    push({room, held.bytes.size()}, network_framing(feed()), held_.first_sequence(), held.count, held.received_unix);
  }
  return released;
}

void Channel::lose(Gap gap) {
  ++counters_.gaps;
  venue_.unreported_gaps[number_].add(gap);
}

void Channel::note_unavailable(Gap gap) {
  constexpr std::size_t kRemembered = 256;
  if (!missing_.lacks(gap.first, std::min(gap.last + 1, missing_.announced()))) return;  // Another member's.
  if (unavailable_.size() == kRemembered) unavailable_.pop_front();
  unavailable_.push_back({gap.first, std::min(gap.last, missing_.announced() - 1)});
}

bool Channel::is_unavailable(u64 sequence) const {
  return std::ranges::any_of(unavailable_,
                             [&](const Gap& gap) { return gap.first <= sequence && sequence <= gap.last; });
}

void Channel::give_up_gap() {
  constexpr std::size_t kRemembered = 1024;
  if (!has_open_gap()) return;
  const Gap gap{expected_, gap_end() - 1};
  gaps_.add(gap);
  if (journal_ != nullptr) journal_->note_given_up(gap);
  if (given_up_.size() == kRemembered) given_up_.pop_front();
  given_up_.push_back(gap);
  lose(gap);
  expected_ = gap.last + 1;
  count_lost(missing_.write_off(expected_));
}

void Channel::skip_to(u64 sequence) {
  if (journal_ != nullptr) journal_->note_snapshot(sequence);
  counters_.superseded += sequence - expected_;
  missing_.write_off(sequence);
  expected_ = snapshot_end_ = sequence;
  gaps_ = {};
  if (mismatch_ && mismatch_->last < sequence) mismatch_.reset();
}

void Channel::start_over() {
  if (venue_.tap != nullptr) venue_.tap->add_replay(number_);
  if (journal_ != nullptr) journal_->note_replay();
  counters_.repeated += expected_ - 1;
  missing_.reopen(expected_);
  overdue_below_ = std::max(overdue_below_, expected_);
  if (venue_.channels > 1) {
    replayed_below_ = std::max(replayed_below_, expected_);
    clear_books();
  } else {
    venue_.is_switching = true;
  }
  expected_ = 1;
  fingerprints_.clear();
  gaps_ = {};
  mismatch_.reset();
  given_up_.clear();
}

void Channel::watch_deadlines() {
  if (missing_.ranges().empty()) {
    deadlines_.clear();
    return;
  }
  const u64 highest_missing = missing_.ranges().rbegin()->second;
  if (highest_missing > (deadlines_.empty() ? overdue_below_ : deadlines_.back().sequence)) {
    deadlines_.push_back({venue_.now + venue_.window.wait, packets_held_ + venue_.window.packets, highest_missing});
  }
  for (; !deadlines_.empty(); deadlines_.pop_front()) {
    if (deadlines_.front().time > venue_.now && deadlines_.front().packets_held > packets_held_) break;
    overdue_below_ = std::max(overdue_below_, deadlines_.front().sequence);
  }
}

int Channel::step(bool no_more_input) {
  if (stage_ != Stage::kRunning) return advance_clear();
  line_loss_.step(venue_.now, sessions_.has_unsettled_jump() ? expected_ : missing_.announced());
  if (no_more_input) line_loss_.settle(missing_.announced());
  int work = release_held();
  watch_deadlines();
  while (venue_.overdue == Overdue::kGiveUp && has_open_gap() &&
         ((expected_ < overdue_below_ && !suspects_gap()) || no_more_input || held_.size() >= venue_.window.packets ||
          buffer_fill() >= 1)) {
    give_up_gap();
    work += 1 + release_held();
  }
  return work;
}

}  // namespace depthwall
