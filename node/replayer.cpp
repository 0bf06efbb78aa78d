#include "node/replayer.hpp"

#include <fmt/core.h>

namespace depthwall {

Replayer::Replayer(std::unique_ptr<PacketSource> source, Nanos start, u32 session, Send send)
    : source_(std::move(source)), feed_(source_->feed()), start_(start), session_(session), send_(std::move(send)) {}

// When IEX sent it, or the stamp of its last ITCH message.
Nanos Replayer::time_of(const PacketDescriptor& packet) const {
  if (feed_ != Feed::kItch)
    return new_york_time_of_day(static_cast<Nanos>(load_little<8>(packet.address + 32) & INT64_MAX));
  BlockWalk walk(packet.framing, packet.address, packet.length);
  Nanos time = 0;
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (length >= 11) time = static_cast<Nanos>(load_big<6>(message + 5));
  }
  return time;
}

void Replayer::forward(const PacketDescriptor& packet) {
  if (start_ && time_of(packet) < *start_) return;
  start_.reset();
  packet_.assign(packet.framing == Framing::kBare ? kMoldHeaderBytes : 0, 0);
  if (packet.framing == Framing::kBare) {
    store_big<8>(&packet_[10], packet.sequence);
    store_big<2>(&packet_[18], packet.count);
  }
  packet_.insert(packet_.end(), packet.address, packet.address + packet.length);
  if (sequencer_.saw_unsequenced()) store_big<8>(&packet_[10], 0);  // So that receivers share the doubt.
  mark_as_replay(feed_, packet_.data(), session_);
  send_(packet_);
  messages_sent_ += packet.count - packet.skip;
}

// The last packet's header, moved on past its messages.
void Replayer::send_header(u16 count) {
  if (packet_.empty()) return;
  packet_.resize(header_bytes(network_framing(feed_)));
  if (feed_ == Feed::kItch) {
    store_big<8>(&packet_[10], sequencer_.next_sequence());
    store_big<2>(&packet_[18], count);
  } else {
    store_little<8>(&packet_[16], load_little<8>(&packet_[16]) + load_little<2>(&packet_[12]));
    store_little<4>(&packet_[12], 0);
    store_little<8>(&packet_[24], sequencer_.next_sequence());
  }
  send_(packet_);
}

int Replayer::step(Nanos now) {
  if (start_) skipped_ = std::max(skipped_, source_->due_at() - now);
  int work = source_->step(sequencer_, now + skipped_);
  work += sequencer_.step(source_->gap_clock(now), source_->finished());
  for (; taken_ != ring_.head().packets; ++work) {
    forward(ring_.descriptors()[taken_ & (ring_.slots() - 1)]);
    ring_.reclaim(++taken_);
    heartbeat_at_ = now + kSecond;
  }
  if (sequencer_.awaits_new_session()) {
    sequencer_.begin_new_session();
    ++session_;
    packet_.clear();
  }
  if (now >= heartbeat_at_) {
    send_header(0);
    heartbeat_at_ = now + kSecond;
  }
  return work;
}

void Replayer::send_end() { send_header(finished() && source_->damage().empty() ? kMoldEndOfSession : 0); }

std::vector<std::string> Replayer::doubts() const {
  std::vector<std::string> lines;
  if (std::string damage = source_->damage(); !damage.empty()) lines.push_back(std::move(damage));
  if (const u64 lost = sequencer_.counters().lost; lost > 0)
    lines.push_back(fmt::format("the file lacks {} messages", lost));
  if (sequencer_.saw_unsequenced()) lines.emplace_back("packets carry sequence number 0, so loss cannot be ruled out");
  return lines;
}

}  // namespace depthwall
