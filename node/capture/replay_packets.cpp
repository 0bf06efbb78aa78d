#include "node/capture/replay_packets.hpp"

#include <utility>

#include "feeds/own_packets.hpp"

namespace depthwall {
namespace {

// MoldUDP64 and IEX-TP, whose headers name the session.
class SessionPackets final : public ReplayPackets {
 public:
  SessionPackets(const Sequencer& sequencer, u32 addresses, Send send)
      : sequencer_(sequencer), feed_(sequencer.feed()), addresses_(addresses), send_(std::move(send)) {}

  void forward(const PacketDescriptor& packet) override {
    Bytes& sent = last_sent_[packet.channel];
    copy_for_replay(feed_, packet, session_, sent);
    if (sequencer_.channels()[0]->saw_unsequenced())
      write_sequence(sent.data(), 0);  // So that receivers suspect it too.
    send_(sent, packet.channel % addresses_);
  }

  void begin_session(u32 number) override {
    session_ = number;
    last_sent_ = {};
  }

  // The header of each channel's last packet, moved on past its messages.
  void send_heartbeats(bool has_ended) override {
    for (const Channel* channel : sequencer_.channels()) {
      Bytes& sent = last_sent_[channel->number()];
      if (sent.empty()) continue;
      make_heartbeat(feed_, sent, channel->next_sequence(), has_ended);
      send_(sent, channel->number() % addresses_);
    }
  }

  [[nodiscard]] bool beats_always() const override { return sequencer_.channels().size() > 1; }

 private:
  const Sequencer& sequencer_;
  Feed feed_;
  u32 addresses_;
  Send send_;
  u32 session_ = 0;
  std::array<Bytes, kChannelsMax> last_sent_;
};

// Channels are dealt out among the addresses. Where packets do not name their channel, those that share an address
// become one, with one sequence that keeps their gaps.
class ChannelPackets final : public ReplayPackets {
 public:
  ChannelPackets(const Sequencer& sequencer, u32 addresses, Send send)
      : sequencer_(sequencer), feed_(sequencer.feed()), addresses_(addresses), send_(std::move(send)) {}

  // What was left out is a gap, also in a channel that has no more.
  void pass_over(const PacketDescriptor& packet) override { advance(packet.channel, packet.sequence + packet.count); }

  void forward(const PacketDescriptor& packet) override {
    BlockWalk walk(packet.framing, packet.address, packet.length);
    const u8* rest = packet.address + header_bytes(packet.framing);
    u32 length = 0;
    for (u32 skipped = 0; skipped < packet.skip; ++skipped) {
      if (const u8* message = walk.next(length)) rest = message + length;
    }
    const u32 lane = lane_of(packet.channel);
    if (!std::exchange(lanes_[lane].is_labelled, true)) send_label(lane);
    packet_.assign(packet.address, packet.address + header_bytes(packet.framing));
    packet_.insert(packet_.end(), rest, packet.address + packet.length);
    if (read_header(feed_, {packet.address, packet.length}).value_or(PacketHeader{}).is_resent)
      mark_as_original(feed_, packet_);
    advance(packet.channel, packet.sequence + packet.skip);
    send(lane, packet.count - packet.skip);
    advance(packet.channel, packet.sequence + packet.count);
  }

  // Where channels share a sequence it goes on, and the feed's own clears empty the books.
  void restart(u32 channel) override {
    Lane& lane = lanes_[lane_of(channel)];
    if (lane.channels == ChannelSet::of(channel)) lane.sequence = 1;
    next_[channel] = 1;
  }

  void begin_session(u32 number) override {
    session_ = number;
    lanes_ = {};
    next_.fill(1);
    packet_.clear();
  }

  void send_heartbeats(bool /*has_ended*/) override {
    if (packet_.empty()) return;
    for (const Channel* channel : sequencer_.channels()) {
      if (channel->is_drained() && !channel->is_clearing()) advance(channel->number(), channel->next_sequence());
    }
    make_heartbeat(feed_, packet_);
    for (u32 lane = 0; lane < kChannelsMax; ++lane) {
      if (lanes_[lane].channels.empty()) continue;
      send_label(lane);
      send(lane, 0);
    }
  }

  [[nodiscard]] bool beats_always() const override { return true; }

 private:
  struct Lane {
    u64 sequence = 1;
    ChannelSet channels{};
    bool is_labelled = false;
  };

  [[nodiscard]] u32 lane_of(u32 channel) const {
    return traits_of(feed_).names_channels ? channel : channel % addresses_;
  }

  void advance(u32 channel, u64 to) {
    Lane& lane = lanes_[lane_of(channel)];
    lane.channels.add(channel);
    lane.sequence += to - std::exchange(next_[channel], to);
  }

  void send_label(u32 lane) { send_(session_label(feed_, lane, Origin::kReplay, session_), lane % addresses_); }

  void send(u32 lane, u32 count) {
    renumber(feed_, packet_, lane, count, lanes_[lane].sequence);
    send_(packet_, lane % addresses_);
  }

  const Sequencer& sequencer_;
  Feed feed_;
  u32 addresses_;
  Send send_;
  u32 session_ = 0;
  std::array<Lane, kChannelsMax> lanes_;
  std::array<u64, kChannelsMax> next_{};  // In each channel's own sequence.
  Bytes packet_;                          // The last sent.
};

}  // namespace

std::unique_ptr<ReplayPackets> make_replay_packets(const Sequencer& sequencer, u32 addresses,
                                                   ReplayPackets::Send send) {
  if (names_sessions(sequencer.feed())) return std::make_unique<SessionPackets>(sequencer, addresses, std::move(send));
  return std::make_unique<ChannelPackets>(sequencer, addresses, std::move(send));
}

}  // namespace depthwall
