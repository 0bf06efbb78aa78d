#include "node/archive/archive_source.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/archive/archive_reader.hpp"
#include "node/capture/capture_clock.hpp"
#include "node/capture/gate/gated_source.hpp"
#include "node/capture/gate/packet_gate.hpp"
#include "node/sequence/fast_path.hpp"

namespace depthwall::archive {
namespace {

Channel* channel_of(const Sequencer& sequencer, u32 number) {
  const auto found = std::ranges::find(sequencer.channels(), number, &Channel::number);
  return found == sequencer.channels().end() ? nullptr : *found;
}

// True when the channel waits for nothing before that sequence. Otherwise the sequencer must step first.
bool move_on(Channel& channel, u64 next_sequence) {
  const bool was_paused = channel.is_paused();
  channel.resume();
  if (was_paused || !channel.has_open_gap() || channel.next_sequence() >= next_sequence) return !was_paused;
  channel.give_up_gap();
  return false;
}

class ArchiveSource final : public GatedSource {
 public:
  ArchiveSource(std::unique_ptr<InputStream> stream, double speed, CaptureChoice choice, bool is_reload)
      : stream_(std::move(stream)), pace_(speed), choice_(std::move(choice)), is_reload_(is_reload) {}

  int step(Sequencer& sequencer, Nanos now) override {
    if (!std::exchange(has_rules_, true)) set_rules(sequencer);
    if (loading_ != nullptr && loading_->is_paused() && !sequencer.awaits_new_session()) return 1;
    loading_ = nullptr;
    if (!sequencer.is_at_rest()) return 1;
    if (sequencer.buffer_fill() >= 1 && !move_all_on(sequencer)) return 1;
    if (const int released = gate_ ? gate_->release(sequencer) : 0; released != 0) return released;
    if (gate_ && reader_.finished() && !gate_->admits_end(sequencer)) return 0;
    if (reader_.finished()) is_finished_ = is_reload_ ? forget_recoveries(sequencer) : move_all_on(sequencer);
    if (reader_.finished()) return is_finished_ ? 0 : 1;
    const int packets = offer_packets(sequencer, now);
    if (packets != 0 || !reader_.front() || reader_.front()->kind == Entry::Kind::kPacket) return packets;
    const Entry& entry = *reader_.front();
    if (gate_ && !gate_->admits_other(sequencer, entry.time)) return 0;
    if (entry.kind == Entry::Kind::kLack) {
      sequencer.note_downtime();  // It is no line's fault.
      reader_.pop();
    } else if (entry.kind == Entry::Kind::kNote) {
      if (follow(sequencer, reader_.note(), entry.time)) reader_.pop();
    } else if (!is_ending_ && is_same_session(sequencer, entry)) {
      if (forget_recoveries(sequencer)) reader_.go_on();
    } else if (end_session(sequencer)) {
      reader_.pop();
    }
    return 1;
  }

  void play_by(TimeGate& gate) override { gate_.emplace(gate, feed()); }

  bool play_archive_with(const ArchiveHooks& hooks) override {
    hooks_ = hooks;
    return true;
  }
  void skip_session() override { reader_.skip_session(); }

  [[nodiscard]] std::optional<SourcePlace> place() const override {
    std::optional<SourcePlace> place = snapshot_ ? std::nullopt : reader_.place();
    if (place) place->time = arrival_;
    return place;
  }

  bool resume_at(const SourcePlace& place) override {
    keep_time(place.time);
    return reader_.resume_at(place);
  }

  void save(ImageWriter& writer) const override { reader_.save(writer); }
  void restore(ImageReader& reader) override { reader_.restore(reader); }

  [[nodiscard]] Feed feed() const override { return reader_.feed(); }
  [[nodiscard]] Origin origin() const override { return Origin::kReplay; }
  [[nodiscard]] u32 lines() const override { return reader_.header().lines_size() / addresses(); }
  [[nodiscard]] u32 addresses() const override { return reader_.header().addresses(); }
  [[nodiscard]] std::string venue() const override { return reader_.header().venue(); }
  [[nodiscard]] Nanos due_at() const override { return pace_.due_at(); }
  [[nodiscard]] bool finished() const override { return is_finished_; }
  [[nodiscard]] Nanos gap_clock(Nanos /*now*/) const override { return clock_.now(); }
  [[nodiscard]] Nanos arrival_time() const override {
    return is_dated(arrival_) && is_instant(arrival_) ? arrival_ : 0;
  }
  [[nodiscard]] bool has_receive_times() const override { return true; }
  [[nodiscard]] Date given_date() const override { return choice_.date; }
  [[nodiscard]] std::optional<double> progress() const override { return stream_->progress(); }

  [[nodiscard]] std::string notice() const override {
    const std::string notice = reader_.notice();
    return has_passed_rebuild_ ? "the node's books were rebuilt by a snapshot or a replay, which is not used here" +
                                     (notice.empty() ? "" : "; " + notice)
                               : notice;
  }

  // Only a session's end shows whether what it lacks has been accounted for.
  [[nodiscard]] std::string damage() const override {
    if (!is_finished_ && !is_ending_) return {};
    return reader_.damage().empty() ? shortfall_ : reader_.damage();
  }

 private:
  // It holds more than the node did, since it is offered packets faster.
  void set_rules(Sequencer& sequencer) const {
    constexpr u64 kBufferBytesMax = u64{1} << 40;
    const Header& header = reader_.header();
    sequencer.set_rules({{std::clamp<Nanos>(header.reorder_wait_ns(), 0, kMinute), header.reorder_packets(),
                          std::min(header.buffer_bytes(), kBufferBytesMax) + ReorderWindow{}.buffer_bytes / 4},
                         Overdue::kLeaveOpen,
                         true});
  }

  // The sequencer times silences by the clock, and stamps are dated by it, so both are told of a jump first.
  bool keep_time(Nanos time) {
    const bool is_jump = std::abs(time - arrival_) > kSecond;
    clock_.move_to(time);
    arrival_ = time;
    return !is_jump;
  }

  int offer_packets(Sequencer& sequencer, Nanos now) {
    // The node looked at packets that did not fit between its bursts. A time asked for is seen to pass between steps.
    const Nanos span = sequencer.has_rivals() ? kMillisecond : 100 * kMillisecond;
    const Nanos received = unix_now();
    const Nanos told = arrival_;
    std::optional<FastPath> fast_path;
    if (!sequencer.times_packets()) fast_path.emplace(sequencer);
    int work = 0;
    for (bool has_offered = false; work < 1024 && sequencer.room() > 0; ++work) {
      if (!reader_.front() && !reader_.advance()) break;
      const std::optional<Entry>& packet = reader_.front();
      if (!packet) continue;
      if (packet->kind != Entry::Kind::kPacket || (has_offered && std::abs(packet->time - told) > span)) break;
      if (!is_due(sequencer, *packet, now)) break;
      if (!keep_time(packet->time)) return work + 1;
      if (gate_ && gate_->keeps(packet->bytes)) {
        pop_packet();
        continue;
      }
      const std::size_t bytes = packet->bytes.size();
      u8* const place = sequencer.copy_in(packet->bytes);
      if (place == nullptr) break;
      const Nanos time = choice_.keeps_receive_times ? arrival_time() : received;
      const auto offer_to = [&](auto& taker) {
        packet->line == kRepair ? taker.offer_copy(kRepair, {place, bytes}, time, packet->address)
                                : void(taker.offer(packet->line, {place, bytes}, time, packet->address));
      };
      fast_path ? offer_to(*fast_path) : offer_to(sequencer);
      has_offered = true;
      pop_packet();
    }
    return work;
  }

  // Archives open with hours of heartbeats, so the pace starts with the first message.
  bool is_due(const Sequencer& sequencer, const Entry& packet, Nanos now) {
    if (gate_) return gate_->admits(sequencer, packet.bytes, {packet.line, packet.address}, packet.time);
    has_messages_ |= packet.bytes.size() > header_bytes(network_framing(feed()));
    return !has_messages_ || pace_.is_due(packet.time, now);
  }

  void pop_packet() {
    if (gate_) gate_->pop();
    reader_.pop();
  }

  // Each of these that returns false is called again, once the sequencer has stepped.
  static bool move_all_on(const Sequencer& sequencer) {
    bool is_done = true;
    for (Channel* channel : sequencer.channels()) is_done &= move_on(*channel, UINT64_MAX);
    return is_done;
  }

  bool forget_recoveries(const Sequencer& sequencer) {
    sequencer.note_downtime();
    snapshot_.reset();
    bool is_done = true;
    for (Channel* channel : sequencer.channels()) is_done &= move_on(*channel, 0);
    return is_done;
  }

  // A node that restarts without a reload fetches messages again, which must not count twice. Only books that have a
  // gap gain by starting over.
  [[nodiscard]] bool is_same_session(const Sequencer& sequencer, const Entry& first) const {
    const auto is_wrong = [](const Channel* one) { return one->first_gap() || one->mismatch(); };
    const bool gains =
        choice_.rebuilds == Rebuilds::kAll && hooks_.may_rebuild && std::ranges::any_of(sequencer.channels(), is_wrong);
    const bool is_same_day = is_instant(first.time) && day_from_night(first.time) == day_from_night(arrival_time());
    if (!reader_.may_go_on() || gains || (first.time - arrival_ > kHour && !is_same_day)) return false;
    const std::optional<PacketHeader> header = read_header(feed(), first.bytes);
    const Channel* channel =
        header ? channel_of(sequencer, has_channels(feed()) ? header->channel.value_or(first.address) : 0) : nullptr;
    if (!header || channel == nullptr) return true;
    if (names_sessions(feed())) return header->session == channel->session();
    return first.line == kRepair ||
           (header->sequence > 1 && header->sequence + kNearSequence >= channel->next_sequence());
  }

  // The session is judged, with its damage, in the steps between these stages.
  bool end_session(Sequencer& sequencer) {
    if (std::exchange(has_switched_, false)) {
      is_ending_ = has_rules_ = false;
      shortfall_.clear();
      snapshot_.reset();
      return true;
    }
    if (!move_all_on(sequencer) || !sequencer.ring().is_drained() || !std::exchange(is_ending_, true)) return false;
    keep_time(reader_.front().value_or(Entry()).time);
    sequencer.start_afresh();
    has_switched_ = true;
    return false;
  }

  bool follow(Sequencer& sequencer, const Note& note, Nanos time) {
    if (time > arrival_ && !keep_time(time)) return false;
    if (note.has_header()) return forget_recoveries(sequencer);
    if (note.has_positions()) return follow(sequencer, note.positions());
    if (note.has_snapshot_packet()) add(note.snapshot_packet());
    if (note.has_snapshot_end()) return load(sequencer, note.snapshot_end());
    if (!note.has_replayed_channel()) return true;
    if (!sequencer.ring().is_drained()) return false;
    Channel* channel = channel_of(sequencer, note.replayed_channel());
    if (channel != nullptr && may_rebuild(*channel, Rebuilds::kAll)) channel->start_over();
    return true;
  }

  bool follow(const Sequencer& sequencer, const Positions& positions) {
    bool is_done = true;
    shortfall_.clear();
    for (const Positions::Channel& position : positions.channels()) {
      Channel* channel = channel_of(sequencer, position.number());
      if (channel != nullptr && position.is_paused()) channel->pause();
      if (channel != nullptr && !position.is_paused()) is_done &= move_on(*channel, position.next_sequence());
      const u64 announced = channel == nullptr ? 1 : channel->missing().announced();
      if (announced < position.next_sequence()) {
        shortfall_ = fmt::format("the recording lacks sequences {} to {} of {}, which its node had", announced,
                                 position.next_sequence() - 1, channel_name(feed(), position.number()));
      }
    }
    return is_done;
  }

  void add(const SnapshotPacket& packet) {
    constexpr u64 kBytesMax = u64{2} << 30;
    if (packet.first() == 1) snapshot_.emplace(feed());
    const bool fits = snapshot_ && snapshot_->messages() + 1 == packet.first() && snapshot_->bytes() < kBytesMax;
    if (!fits || packet.count() == 0 || packet.count() > UINT16_MAX) return snapshot_.reset();
    snapshot_->add_packet({{packet.blocks().begin(), packet.blocks().end()}, static_cast<u16>(packet.count())});
  }

  bool may_rebuild(const Channel& channel, Rebuilds needed) {
    const bool is_wanted = hooks_.may_rebuild && choice_.rebuilds >= needed;
    has_passed_rebuild_ |= !is_wanted;
    return is_wanted && hooks_.may_rebuild(channel);
  }

  // Without it, the next positions give up the gap that it stood for.
  bool load(const Sequencer& sequencer, const SnapshotEnd& end) {
    if (!sequencer.ring().is_drained()) return false;
    Snapshot snapshot = std::exchange(snapshot_, std::nullopt).value_or(Snapshot(feed()));
    Channel* channel = channel_of(sequencer, end.channel());
    const bool fits = channel != nullptr && snapshot.messages() == end.messages() &&
                      end.next_sequence() >= channel->next_sequence() &&
                      end.next_sequence() <= channel->missing().announced();
    if (!fits || !may_rebuild(*channel, Rebuilds::kBySnapshot)) return true;
    snapshot.next_sequence = end.next_sequence();
    snapshot.names_session = end.names_session() || has_channels(feed());  // Their proof is only a wait.
    channel->pause();
    channel->skip_to(snapshot.next_sequence);
    hooks_.load(*channel, std::move(snapshot));
    loading_ = channel;
    return true;
  }

  std::unique_ptr<InputStream> stream_;
  ArchiveReader reader_{*stream_};
  ReplayPace pace_;
  std::optional<PacketGate> gate_;
  CaptureChoice choice_;
  bool is_reload_;
  ArchiveHooks hooks_;
  CaptureClock clock_;
  Nanos arrival_ = 0;
  std::optional<Snapshot> snapshot_;  // A node writes each in one piece.
  const Channel* loading_ = nullptr;
  std::string shortfall_;  // By the last positions.
  bool has_rules_ = false;
  bool has_messages_ = false;
  bool has_passed_rebuild_ = false;
  bool is_ending_ = false;
  bool has_switched_ = false;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<PacketSource> open_archive(std::unique_ptr<InputStream> stream, std::optional<Feed> feed, double speed,
                                           const CaptureChoice& choice) {
  const std::string name = stream->name();
  auto source = std::make_unique<ArchiveSource>(std::move(stream), speed, choice, false);
  if (feed && feed != source->feed())
    throw Failure("{} holds no {} packets: its node took {}", name, name_of(*feed), name_of(source->feed()));
  return source;
}

std::unique_ptr<PacketSource> open_for_reload(const std::vector<std::string>& parts) {
  auto stream = std::make_unique<InputStream>(parts.front());
  stream->continue_with({parts.begin() + 1, parts.end()});
  return std::make_unique<ArchiveSource>(std::move(stream), kFlatOut, CaptureChoice{.keeps_receive_times = true}, true);
}

}  // namespace depthwall::archive
