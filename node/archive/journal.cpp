#include "node/archive/journal.hpp"

#include <algorithm>

#include "feeds/own_packets.hpp"

namespace depthwall::archive {

void Journal::add(const Address& line, std::span<const Datagram> datagrams) {
  for (const Datagram& datagram : datagrams) {
    append_datagram(pending_, datagram.payload, datagram.received_unix, datagram.from, line);
    time_ = datagram.received_unix;
  }
  // The writer's core read this buffer last, so the lines for the next packet are claimed while other work goes on.
  const std::size_t ahead = datagrams.empty() ? 0 : kRecordHeaderBytes + datagrams.back().payload.size();
  for (std::size_t at = pending_.size(); at < std::min(pending_.size() + ahead, pending_.capacity()); at += 64)
    __builtin_prefetch(pending_.data() + at + 64, 1);
  has_news_ = true;
}

void Journal::add_repair(ByteView packet, u8 address) {
  const Address to{kFirstRepairLine.ip, static_cast<u16>(kFirstRepairLine.port + address)};
  time_ = std::max(time_, lines_.arrival_time());
  const std::vector<Bytes> parts = split_long_packet(config_.feed, packet);  // It may not fit a datagram.
  if (parts.empty()) append_datagram(pending_, packet, time_, kFirstRepairLine, to);
  for (const Bytes& part : parts) append_datagram(pending_, part, time_, kFirstRepairLine, to);
  has_news_ = true;
}

void Journal::add_note(const Note& note) { append_note(pending_, Author::kNode, note, time_); }

void Journal::add_snapshot(u8 channel, const Snapshot& snapshot) {
  time_ = std::max(time_, lines_.arrival_time());
  pending_.reserve(pending_.size() + snapshot.bytes() + snapshot.packets().size() * 2 * kRecordHeaderBytes);
  Note note;
  SnapshotPacket& packet = *note.mutable_snapshot_packet();
  packet.set_first(1);
  for (const auto& [blocks, count] : snapshot.packets()) {
    packet.set_count(count);
    packet.set_blocks(blocks.data(), blocks.size());
    add_note(note);
    packet.set_first(packet.first() + count);
  }
  SnapshotEnd& end = *note.mutable_snapshot_end();
  end.set_channel(channel);
  end.set_messages(snapshot.messages());
  end.set_next_sequence(snapshot.next_sequence);
  end.set_names_session(snapshot.names_session);
  add_note(note);
  is_bulk_ = true;
}

void Journal::add_replay(u8 channel) {
  Note note;
  note.set_replayed_channel(channel);
  add_note(note);
}

void Journal::add_positions() {
  Note note;
  for (const Position& position : positions_) {
    Positions::Channel& channel = *note.mutable_positions()->add_channels();
    channel.set_number(position.channel);
    channel.set_next_sequence(position.next_sequence);
    channel.set_is_paused(position.is_paused);
  }
  if (!positions_.empty()) add_note(note);
  has_news_ = false;
}

// True when a channel has been paused or resumed.
bool Journal::read_positions(const Sequencer& sequencer) {
  bool has_changed = false;
  positions_.resize(sequencer.channels().size());
  for (std::size_t place = 0; place < positions_.size(); ++place) {
    const Channel& channel = *sequencer.channels()[place];
    has_changed |= positions_[place].is_paused != channel.is_paused();
    positions_[place] = {channel.number(), channel.is_paused(), channel.next_sequence(), channel.session()};
  }
  return has_changed;
}

// By its session's id, where that has changed. Else by whether it came before its channel's first of the new session.
bool Journal::is_of_next_session(const Sequencer& sequencer, const Record& record) const {
  const ByteView packet = record.datagram.payload;
  const auto place = std::ranges::find(config_.lines, record.datagram.flow, flow_to);
  const std::optional<PacketHeader> header = read_header(config_.feed, packet);
  if (place == config_.lines.end() || !header) return false;
  const auto address = static_cast<u8>((place - config_.lines.begin()) % config_.addresses);
  const u8 channel = has_channels(config_.feed) ? header->channel.value_or(address) : 0;
  const auto before = std::ranges::find(positions_, channel, &Position::channel);
  const std::optional<SessionId> id = names_sessions(config_.feed) ? header->session : read_label(config_.feed, packet);
  if (id && before != positions_.end() && *id != before->session) return true;
  const bool is_renamed = std::ranges::count(positions_, sequencer.session(), &Position::session) == 0;
  return !(id && is_renamed && before != positions_.end()) && record.time >= sequencer.heard_from(channel);
}

// A new session is believed only some packets after its first.
void Journal::split_sessions(const Sequencer& sequencer, Nanos now) {
  Bytes next;
  const Bytes mixed = std::exchange(pending_, {});
  for (ByteView rest = mixed; !rest.empty();) {
    const Record record = first_record(rest);
    Bytes& own = is_of_next_session(sequencer, record) ? next : pending_;
    own.insert(own.end(), rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(record.bytes));
    if (&own == &pending_) time_ = record.time;
    rest = rest.subspan(record.bytes);
  }
  add_positions();
  recorder_.hand_over(pending_, now, is_bulk_);
  recorder_.begin_session();
  pending_ = std::move(next);
  time_ = std::max(time_, lines_.arrival_time());
  date_ = kNoDate;
}

void Journal::go_on_from(const Sequencer& sequencer) {
  sessions_ = sequencer.counters().sessions;
  gaps_ = sequencer.counters().gaps;
  read_positions(sequencer);
  is_bulk_ = true;
}

void Journal::step(const Sequencer& sequencer, Date date, Nanos now) {
  constexpr Nanos kDoubtMax = 4 * kSessionSilence;
  constexpr std::size_t kDoubtedBytesMax = Recorder::kBacklogBytesMax / 4;
  const SequencerCounters& counters = sequencer.counters();
  const u64 sessions_before = std::exchange(sessions_, counters.sessions);
  if (sessions_before != sessions_ && sessions_before != 0) split_sessions(sequencer, now);
  if (!sequencer.awaits_new_session() && date != kNoDate && std::exchange(date_, date) != date)
    recorder_.set_date(date);

  const bool has_paused = read_positions(sequencer);
  const bool has_given_up = std::exchange(gaps_, counters.gaps) != counters.gaps;
  if (has_paused || has_given_up || (has_news_ && now - positions_at_ >= kSecond)) {
    add_positions();
    positions_at_ = now;
  }

  // Packets that may begin the next session wait to be given their part. Strays that never stop cannot hold it up.
  if (!sequencer.has_rivals() || pending_.empty()) settled_at_ = now;
  const bool waits = sequencer.has_rivals() && now - settled_at_ < kDoubtMax && pending_.size() < kDoubtedBytesMax;
  if (!waits && recorder_.is_due(pending_, now)) recorder_.hand_over(pending_, now, std::exchange(is_bulk_, false));
}

void Journal::finish() {
  add_positions();
  recorder_.hand_over(pending_, 0, true);
}

}  // namespace depthwall::archive
