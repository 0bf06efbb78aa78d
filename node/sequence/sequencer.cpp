#include "node/sequence/sequencer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feeds/own_packets.hpp"
#include "node/incidents/incident_journal.hpp"
#include "node/sequence/fast_path.hpp"

namespace depthwall {

Sequencer::Sequencer(Feed feed, RxRing& ring, const ReorderWindow& window, Overdue overdue, u32 lines, bool is_live)
    : venue_{feed, ring, window, overdue, lines, is_live} {
  if (!has_channels(feed)) enlist(channel(0));
}

Channel& Sequencer::channel(u8 number) {
  if (number >= known_.size()) known_.resize(number + 1);
  if (known_[number]) return *known_[number];
  known_[number] = std::make_unique<Channel>(venue_, number);
  if (journal_ != nullptr) known_[number]->keep_journal(*journal_);
  return *known_[number];
}

bool Sequencer::offer_behind(std::span<u8> packet, Nanos received_unix, u8 address) {
  if (journal_ != nullptr) journal_->begin_behind();
  const bool is_queued = admit(kRepair, packet, received_unix, address, true);
  if (journal_ != nullptr) journal_->end_behind();
  if (times_packets_) witness(kLineB, packet, received_unix, address);
  return is_queued;
}

void Sequencer::keep_journal(IncidentJournal& journal, bool times_packets) {
  journal_ = &journal;
  times_packets_ = times_packets;
  for (Channel* channel : channels_) channel->keep_journal(journal);
}

void Sequencer::note_downtime() const {
  if (journal_ != nullptr) journal_->note_downtime();
  for (Channel* channel : channels_) channel->note_downtime();
}

void Sequencer::witness(Line line, ByteView packet, Nanos received_unix, u8 address) {
  if (journal_ == nullptr || line == kRepair) return;
  const std::optional<PacketHeader> header = read_header(feed(), packet);
  if (!header) return;
  const Arrival arrival{line, address, *header, received_unix};
  const u8 number = number_of(arrival);
  if (number < known_.size() && known_[number]) journal_->witness(*known_[number]->journal(), arrival);
}

void Sequencer::enlist(Channel& channel) {
  const auto place = std::ranges::lower_bound(channels_, channel.number(), {}, &Channel::number);
  if (place == channels_.end() || *place != &channel) channels_.insert(place, &channel);
  venue_.channels = channels_.size();
}

u32 Sequencer::room() const {
  if (venue_.is_switching) return 0;
  // After a repair there can be seconds of held packets to release, and the lines must be read meanwhile.
  const auto must_release = [&](const Channel* channel) {
    return channel->held().size() >= venue_.window.packets || channel->holds_expected();
  };
  if (venue_.overdue == Overdue::kGiveUp && venue_.held_bytes != 0 && std::ranges::any_of(channels_, must_release))
    return 0;
  return venue_.ring.free_slots();
}

bool Sequencer::offer(Line line, std::span<u8> packet, Nanos received_unix, u8 address) {
  const bool is_queued = line == kRepair ? admit(line, packet, received_unix, address, true)
                                         : FastPath(*this).offer(line, packet, received_unix, address);
  if (times_packets_) witness(line, packet, received_unix, address);
  return is_queued;
}

void Sequencer::offer_repair(std::span<u8> packet, u8 address) {
  if (venue_.tap != nullptr) venue_.tap->add_repair(packet, address);
  offer_copy(kRepair, packet, unix_now(), address);
}

void Sequencer::set_rules(const Rules& rules) {
  venue_.window = rules.window;
  venue_.overdue = rules.overdue;
  venue_.is_live = rules.is_live;
}

bool Sequencer::is_plain() const {
  return is_caught_up() && !has_rivals() && new_channels_->is_empty() && !is_wrong(kLineA) && !is_wrong(kLineB) &&
         std::ranges::none_of(channels_, [](const Channel* one) {
           return one->has_failed_over() || one->is_over() || one->tracker().has_unsettled_jump();
         });
}

Sequencer::Standing Sequencer::standing() const {
  Standing standing{{}, summary_channels_, heard_addresses_, session_, venue_.counters.sessions};
  for (const Channel* one : channels_) standing.channels[one->number()] = one->standing();
  return standing;
}

void Sequencer::resume(const Standing& standing) {
  summary_channels_ = standing.summary_channels;
  heard_addresses_ = standing.heard_addresses;
  session_ = standing.session;
  venue_.counters.sessions = standing.sessions;
  for (u32 number = 0; number < (has_channels(feed()) ? kChannelsMax : 1); ++number) {
    if (standing.channels[number].next_sequence == 0) continue;
    channel(number).resume_at(standing.channels[number]);
    enlist(channel(number));
    believed_channels_.add(number);
  }
}

bool Sequencer::has_rivals() const {
  return std::ranges::any_of(channels_, [](const Channel* one) { return one->tracker().has_rivals(); });
}

Nanos Sequencer::heard_from(u8 channel) const {
  return channel < known_.size() && known_[channel] ? known_[channel]->tracker().heard_from() : kNever;
}

// A channel that restarts while others trade has failed over. One that names a new session, or restarts after hours
// or in a quiet market, begins the venue's next day. IEX's ids are each channel's own, so there a new one needs the
// others to stop.
bool Sequencer::begins_venues_session(const Channel& channel, bool had_begun, bool is_renamed) const {
  if ((is_renamed && !names_sessions(feed())) || (had_begun && venue_.is_after_hours)) return true;
  const auto goes_on = [&](const Channel* other) {
    const bool has_stopped = other->is_over() || (is_renamed && other->silence() >= kHeartbeatOverdue);
    return other != &channel && other->is_trading() && !has_stopped;
  };
  return had_begun && std::ranges::none_of(channels_, goes_on);
}

void Sequencer::note_session(Channel& channel, bool had_begun, const SessionId& before, bool follows_night) {
  enlist(channel);
  believed_channels_.add(channel.number());
  leaving_channels_.remove(channel.number());
  const bool is_first = venue_.counters.sessions == 0;
  const SessionId& id = channel.session();
  const bool is_renamed = names_sessions(feed()) ? had_begun && id != before
                                                 : id != session_ && session_ != SessionId{} && id != SessionId{};
  if (!is_first && !follows_night && !begins_venues_session(channel, had_begun, is_renamed)) {
    venue_.counters.channel_restarts += had_begun ? 1 : 0;
    for (const Channel* other : channels_) channel.share_label_with(*other);
    if (names_sessions(feed())) session_ = channels_[0]->session();
    return;
  }
  ++venue_.counters.sessions;
  retired_ = std::exchange(session_, id);
  retired_until_ = is_renamed ? venue_.now + venue_.patience() : 0;
  if (is_first) return;
  for (Channel* other : channels_) {
    if (other != &channel) other->forget(is_renamed);
  }
  channels_.assign(1, &channel);
  venue_.channels = 1;
  heard_addresses_ = leaving_channels_ = ChannelSet{};
  venue_.is_after_hours = false;
  venue_.is_switching = true;
}

void Sequencer::take_label(Line line, ByteView packet, u8 number) {
  const std::optional<SessionId> label = read_label(feed(), packet);
  if (!label) return;
  // A line that may be another market's must not name a session that the other line carries.
  const auto is_outsider = [&](const Channel* one) { return one->tracker().is_carried_without(line); };
  if (channel(number).label_on(line) == SessionId{} && std::ranges::any_of(channels_, is_outsider)) return;
  const bool is_late = channel(number).label(line, *label);
  if (is_late || (session_ == SessionId{} && venue_.counters.sessions != 0)) session_ = *label;
}

u8 Sequencer::number_of(const Arrival& arrival) const {
  return has_channels(feed()) ? arrival.header.channel.value_or(arrival.address) : 0;
}

// It has another session's label, or is on a line that has not yet agreed with the other about any channel.
bool Sequencer::may_be_another_markets(const Arrival& arrival) const {
  const SessionId& id = arrival.header.session;
  if (!names_sessions(feed()) && id != session_ && id != SessionId{} && session_ != SessionId{})
    return std::ranges::any_of(channels_, &Channel::is_trading);
  const auto agrees = [&](const Channel* one) { return one->tracker().is_proven(arrival.line); };
  return traits_of(feed()).names_channels && !channels_.empty() && std::ranges::none_of(channels_, agrees);
}

bool Sequencer::opens_with_others(const Arrival& arrival) const {
  constexpr u64 kOpeningPackets = 4;
  return arrival.header.sequence == 1 && std::ranges::all_of(channels_, [&](const Channel* other) {
           return other->packets_heard() <= kOpeningPackets * venue_.lines;
         });
}

// A channel needs no proof if it has an address of its own, or is in a capture that begins mid-session and so is
// marked anyway, or opens with the others where no second line could confirm it.
bool Sequencer::is_expected(const Channel& channel, const Arrival& arrival) const {
  if (!has_channels(feed()) || arrival.line == kRepair || believed_channels_.contains(channel.number())) return true;
  if (may_be_another_markets(arrival)) return false;
  if (!traits_of(feed()).names_channels) return true;
  if (new_channels_->has(channel.number())) return false;
  if (!heard_addresses_.contains(arrival.address)) return true;
  if (!venue_.is_live && std::ranges::all_of(channels_, &Channel::was_joined_late)) return true;
  return opens_with_others(arrival) && (!venue_.is_live || venue_.lines < 2);
}

bool Sequencer::route(Channel& own, const Arrival& arrival, std::span<u8> packet, bool in_ring) {
  const bool had_begun = own.has_begun();
  // A first packet may turn out to begin the whole venue's next session, so it must not reach the old books.
  const bool may_go_at_once = had_begun || !has_channels(feed());
  const u64 sessions = own.sessions();
  const u64 heard = own.packets_heard();
  const SessionId before = own.session();
  const bool is_queued = own.admit(arrival, packet, in_ring && may_go_at_once);
  if (own.sessions() != sessions)
    note_session(own, had_begun, before, venue_.missed_a_night(heard_unix_, arrival.received_unix));
  if (own.packets_heard() == heard) return is_queued;
  heard_unix_ = std::max(heard_unix_, arrival.received_unix);
  heard_addresses_.add(arrival.address);
  addresses_of_[own.number()].add(arrival.address);
  return is_queued;
}

int Sequencer::readmit(std::vector<Suspect> believed) {
  for (Suspect& suspect : believed) {
    SequencerCounters& counters = venue_.counters;
    if (suspect.is_counted)
      --(counters.duplicates != 0 ? counters.duplicates : counters.late);  // It gets another fate.
    const u8 number = number_of(suspect.arrival);
    believed_channels_.add(number);
    SessionId& id = suspect.arrival.header.session;
    if (!names_sessions(feed()) && id == SessionId{})
      id = channel(number).label_on(suspect.arrival.line);  // It came later.
    route(channel(number), suspect.arrival, suspect.bytes, false);
    if (journal_ != nullptr) journal_->note_believed(*channel(number).journal(), suspect.arrival);
  }
  return static_cast<int>(believed.size());
}

bool Sequencer::admit(Line line, std::span<u8> packet, Nanos received_unix, u8 address, bool in_ring) {
  SequencerCounters& counters = venue_.counters;
  const std::optional<PacketHeader> header = read_header(feed(), packet);
  if (header && header->is_resent) line = kRepair;
  ++counters.packets[line];
  if (!header) {
    const std::optional<u32> beyond = line == kRepair ? std::nullopt : channel_above_limit(feed(), packet);
    if (beyond) venue_.strays.add({Stray::Kind::kChannelAboveLimit, line, *beyond}, 1);
    ++(beyond ? counters.duplicates : counters.malformed);
    return false;
  }
  // What a repair brings had been sent by the time that the lines were last heard, however late it comes.
  if (line == kRepair && venue_.is_live && heard_unix_ != 0) received_unix = std::min(received_unix, heard_unix_);
  Arrival arrival{line, address, *header, received_unix, venue_.now, ++arrivals_};
  const u8 number = number_of(arrival);
  if (const auto unavailable = header->refuses_request ? unavailable_in(packet) : std::nullopt) {
    ++counters.duplicates;
    channel(number).note_unavailable({unavailable->first, unavailable->second});
    return false;
  }
  if (!names_sessions(feed()) && header->sequence == 0) {
    ++counters.heartbeats;
    // Cboe sends such heartbeats outside its hours and on its gap groups, so they prove nothing of a channel.
    if (line != kRepair) take_label(line, packet, number);
    return false;
  }
  if (has_summary_channel(feed()) && summary_channels_.observe(number, packet) && line != kRepair) {
    ++counters.heartbeats;
    heard_addresses_.add(address);
    return false;
  }
  Channel& own = channel(number);
  if (!names_sessions(feed())) own.complete(arrival);
  if (!names_sessions(feed()) && is_retired(arrival.header.session)) {
    if (line != kRepair && venue_.pair.is_split()) venue_.pair.hear(line, arrival.at, kHeartbeatOverdue);
    ++counters.duplicates;
    return false;
  }
  if (!is_expected(own, arrival) && is_well_formed(feed(), packet, *header)) {
    readmit(new_channels_->add(number, arrival, packet, !may_be_another_markets(arrival), opens_with_others(arrival)));
    return false;
  }
  const bool is_queued = route(own, arrival, packet, in_ring);
  if (own.tracker().has_rivals()) readmit(own.review(false));
  return is_queued;
}

// It came and went on an address where another channel goes on. A capture need hold no heartbeats, so it cannot tell.
bool Sequencer::is_foreign(const Channel& channel) const {
  if (!venue_.is_live || channel.silence_among_others() < kSessionSilence || !channel.was_fleeting()) return false;
  return std::ranges::any_of(channels_, [&](const Channel* other) {
    return addresses_of_[other->number()].intersects(addresses_of_[channel.number()]) &&
           channel.silence() - other->silence() >= kSessionSilence;
  });
}

int Sequencer::drop_foreign_channels() {
  for (Channel* channel : channels_) {
    const u8 number = channel->number();
    if (!leaving_channels_.contains(number) && is_foreign(*channel)) {
      venue_.strays.add({Stray::Kind::kUnknownChannel, kLineA, number}, channel->packets_heard());
      channel->forget(false);
      channel->clear_books();
      leaving_channels_.add(number);
      believed_channels_.remove(number);
      return 1;
    }
    if (!leaving_channels_.contains(number) || channel->is_clearing()) continue;
    leaving_channels_.remove(number);
    std::erase(channels_, channel);
    venue_.channels = channels_.size();
    if (names_sessions(feed())) session_ = channels_[0]->session();
    return 1;
  }
  return 0;
}

int Sequencer::step(Nanos now, bool no_more_input) {
  venue_.now = now;
  if (venue_.is_switching) return 0;
  int work = new_channels_->is_empty() ? 0 : readmit(new_channels_->review(no_more_input));
  for (std::size_t number = 0; number < known_.size() && !venue_.is_switching; ++number) {
    if (known_[number]) work += readmit(known_[number]->review(no_more_input));
  }
  if (venue_.is_switching) return work;
  for (const Line line : {kLineA, kLineB}) {
    venue_.is_wrong[line] =
        std::ranges::any_of(channels_, [&](const Channel* one) { return one->tracker().wrong_feed(line).has_value(); });
  }
  if (channels_.size() > 1) work += drop_foreign_channels();
  for (Channel* channel : channels_) work += channel->step(no_more_input);
  return work;
}

u32 Sequencer::note_applied(u32 first_packet, u32 packets) {
  if (!has_channels(feed())) {
    channels_[0]->note_applied(ring().packet(first_packet + packets - 1));
    return 0;
  }
  u32 own = 0;
  for (u32 i = 0; i < packets; ++i) {
    const PacketDescriptor& packet = ring().packet(first_packet + i);
    known_[packet.channel]->note_applied(packet);
    if (is_nodes_own(feed(), packet)) own += packet.count;
  }
  return own;
}

void Sequencer::end_unframed_session() {
  channels_[0]->forget(false);
  venue_.counters.sessions = std::max<u64>(venue_.counters.sessions, 1) + 1;
  venue_.is_switching = true;
}

void Sequencer::start_afresh() {
  venue_.counters.sessions += venue_.counters.sessions == 0 ? 0 : 1;
  venue_.is_switching = starts_afresh_ = true;
}

void Sequencer::forget_channels() {
  if (journal_ != nullptr) journal_->close_channels();
  channels_.clear();
  known_.clear();
  new_channels_ = std::make_unique<NewChannels>(venue_);
  summary_channels_ = {};
  believed_channels_ = leaving_channels_ = heard_addresses_ = ChannelSet{};
  addresses_of_ = {};
  session_ = retired_ = {};
  heard_unix_ = retired_until_ = 0;
  venue_.pair = {};
  venue_.held_bytes = venue_.channels = 0;
  venue_.is_after_hours = false;
  if (!has_channels(feed())) enlist(channel(0));
}

void Sequencer::begin_new_session() {
  venue_.is_switching = false;
  if (std::exchange(starts_afresh_, false)) forget_channels();
  for (const auto& channel : known_) {
    if (channel) channel->note_cleared();
  }
}

u32 Sequencer::addresses_heard() const { return heard_addresses_.size(); }

bool Sequencer::has_open_gap() const { return std::ranges::any_of(channels_, &Channel::has_open_gap); }

bool Sequencer::is_at_rest() const {
  return !venue_.is_switching && std::ranges::none_of(channels_, [](const Channel* one) {
    return one->is_clearing() || (one->holds_expected() && !one->is_paused());
  });
}

bool Sequencer::is_caught_up() const {
  return venue_.suspects == 0 &&
         std::ranges::all_of(channels_, [](const Channel* one) { return one->is_caught_up() && !one->is_clearing(); });
}

std::string Sequencer::describe_wrong(Line line) const {
  for (const Channel* channel : channels_) {
    const std::optional<SessionId> other = channel->tracker().wrong_feed(line);
    if (!other) continue;
    const std::string what = *other == channel->session() ? "other messages than the other line"
                                                          : fmt::format("{}, not {}", session_name(feed(), *other),
                                                                        session_name(feed(), channel->session()));
    return fmt::format("{} carries another feed{}: {}. It is not used; check its address", name_of(line),
                       has_channels(feed()) ? " for " + channel_name(feed(), channel->number()) : "", what);
  }
  return {};
}

Origin Sequencer::origin() const { return counters().sessions == 0 ? Origin::kNetwork : origin_of(feed(), session_); }

u64 Sequencer::lost_on(Line line) const {
  u64 lost = 0;
  for (const auto& channel : known_) lost += channel ? channel->lost_on(line) : 0;
  return lost;
}

std::size_t Sequencer::held_packets() const {
  std::size_t packets = venue_.suspects;
  for (const Channel* channel : channels_) packets += channel->held().size();
  return packets;
}

}  // namespace depthwall
