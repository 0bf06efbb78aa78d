#include "node/capture/replayer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/service/run_loop.hpp"
#include "feeds/decode.hpp"
#include "feeds/message_file.hpp"
#include "feeds/own_packets.hpp"
#include "node/index/checkpoint.hpp"

namespace depthwall {
namespace {

// A BinaryFILE counts from 1 wherever it begins.
bool starts_day(const PacketDescriptor& packet) {
  if (packet.sequence != 1 || packet.framing != Framing::kBare) return packet.sequence == 1;
  u32 length = 0;
  const u8* first = BlockWalk(packet.framing, packet.address, packet.length).next(length);
  return first != nullptr && decode(kMessageFileFeed, first, length).action == Action::kStartOfMessages;
}

}  // namespace

Replayer::Replayer(std::unique_ptr<PacketSource> source, u32 session, Send send, u32 addresses)
    : source_(std::move(source)),
      feed_(source_->feed()),
      session_(session),
      packets_(make_replay_packets(sequencer_, addresses, std::move(send))) {
  packets_->begin_session(session_);
}

void Replayer::start_at(const TypedTime& start, std::optional<Nanos> instant) {
  start_.emplace(start);
  start_instant_ = instant;
  is_skipping_ = true;
}

void Replayer::resume(const Checkpoint& checkpoint, const SessionSpan& whole) {
  checkpoint.resume(*source_, sequencer_, timekeeper_);
  has_day_start_ = whole.has_start;
  for (const Channel* channel : sequencer_.channels())
    packets_->pass_over({nullptr, channel->next_sequence(), 0, 0, 0, 0, Framing::kBare, channel->number()});
}

Nanos Replayer::find_start(std::unique_ptr<PacketSource> source, const TypedTime& start) {
  Replayer reader(std::move(source), 0, [](ByteView, u32) {});
  reader.start_at(start, kNever);
  for (Idler idler; !reader.finished();) {
    if (stop_requested()) throw Stopped();
    const Nanos now = steady_now();
    idler.after(reader.step(now), now);
  }
  return reader.covered().instant();
}

// With the session in progress.
StartTime Replayer::covered() const {
  StartTime start = start_.value_or(StartTime({}));
  SessionSpan session = timekeeper_.span(latest_);
  session.last = std::max(latest_, timekeeper_.clock().latest());  // Heartbeats leave nothing to send.
  session.has_start = has_day_start_.value_or(false);
  if (timekeeper_.clock().has_begun()) start.cover(session);
  return start;
}

bool Replayer::precedes_start(const PacketDescriptor& packet) {
  if (!start_) return false;
  if (!has_day_start_) has_day_start_ = starts_day(packet);
  const Nanos time = replay_time(feed_, packet, clocks_[packet.channel]);
  latest_ = std::max(latest_, time);
  if (!start_instant_ && timekeeper_.clock().has_begun()) start_instant_ = start_->guess(timekeeper_.span(0));
  is_skipping_ &= time < start_instant_.value_or(kNever);
  return is_skipping_;
}

void Replayer::forward(const PacketDescriptor& packet) {
  if (packet.framing == Framing::kReset) {
    packets_->restart(packet.channel);
    return;
  }
  if (precedes_start(packet)) {
    packets_->pass_over(packet);
    return;
  }
  packets_->forward(packet);
  messages_sent_ += packet.count - packet.skip;
}

int Replayer::step(Nanos now) {
  if (is_skipping_) skipped_ = std::max(skipped_, source_->due_at() - now);
  int work = source_->step(sequencer_, now + skipped_);
  work += sequencer_.step(source_->gap_clock(now), source_->finished());
  if (start_) timekeeper_.step(false);
  for (; taken_ != ring_.head().packets; ++work) {
    forward(ring_.descriptors()[taken_ & (ring_.slots() - 1)]);
    sequencer_.note_applied(taken_, 1);
    ring_.reclaim(++taken_);
    if (!packets_->beats_always()) heartbeat_at_ = now + kSecond;
  }
  if (sequencer_.awaits_new_session()) {
    if (start_) start_ = covered();
    has_day_start_.reset();
    latest_ = 0;
    clocks_ = {};
    timekeeper_.start_new_session();
    sequencer_.begin_new_session();
    packets_->begin_session(++session_);
  }
  if (now >= heartbeat_at_) {
    packets_->send_heartbeats(false);
    heartbeat_at_ = now + kSecond;
  }
  return work;
}

void Replayer::send_end() { packets_->send_heartbeats(finished() && source_->damage().empty()); }

std::vector<std::string> Replayer::suspicions() const {
  std::vector<std::string> lines;
  if (std::string damage = source_->damage(); !damage.empty()) lines.push_back(std::move(damage));
  if (const u64 lost = sequencer_.counters().lost; lost > 0)
    lines.push_back(fmt::format("the file lacks {} messages", lost));
  if (std::ranges::any_of(sequencer_.channels(), &Channel::saw_unsequenced))
    lines.emplace_back("packets carry sequence number 0, so loss cannot be ruled out");
  if (start_) {
    if (std::string suspicion = covered().suspicion(start_instant_.value_or(0)); !suspicion.empty())
      lines.push_back(std::move(suspicion));
  }
  return lines;
}

}  // namespace depthwall
