#include "node/replayer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace depthwall {

Replayer::Replayer(std::unique_ptr<PacketSource> source, Nanos start, u32 session, Send send, u32 addresses)
    : source_(std::move(source)),
      feed_(source_->feed()),
      start_(start),
      session_(session),
      packets_(make_replay_packets(sequencer_, addresses, std::move(send))) {
  packets_->begin_session(session_);
}

void Replayer::forward(const PacketDescriptor& packet) {
  if (packet.framing == Framing::kReset) {
    packets_->restart(packet.channel);
    return;
  }
  if (start_ && packets_->time_of(packet) < *start_) {
    packets_->pass_over(packet);
    return;
  }
  start_.reset();
  packets_->forward(packet);
  messages_sent_ += packet.count - packet.skip;
}

int Replayer::step(Nanos now) {
  if (start_) skipped_ = std::max(skipped_, source_->due_at() - now);
  int work = source_->step(sequencer_, now + skipped_);
  work += sequencer_.step(source_->gap_clock(now), source_->finished());
  for (; taken_ != ring_.head().packets; ++work) {
    forward(ring_.descriptors()[taken_ & (ring_.slots() - 1)]);
    sequencer_.note_applied(taken_, 1);
    ring_.reclaim(++taken_);
    if (!packets_->beats_always()) heartbeat_at_ = now + kSecond;
  }
  if (sequencer_.awaits_new_session()) {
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

std::vector<std::string> Replayer::doubts() const {
  std::vector<std::string> lines;
  if (std::string damage = source_->damage(); !damage.empty()) lines.push_back(std::move(damage));
  if (const u64 lost = sequencer_.counters().lost; lost > 0)
    lines.push_back(fmt::format("the file lacks {} messages", lost));
  if (std::ranges::any_of(sequencer_.channels(), &Channel::saw_unsequenced))
    lines.emplace_back("packets carry sequence number 0, so loss cannot be ruled out");
  return lines;
}

}  // namespace depthwall
