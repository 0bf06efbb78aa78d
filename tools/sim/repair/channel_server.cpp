#include "tools/sim/repair/channel_server.hpp"

#include "feeds/decode.hpp"

namespace depthwall::sim {

ChannelServer::ChannelServer(const SimFeed& feed, RepairServerConfig config)
    : feed_(feed), config_(std::move(config)), clocks_(feed.channels()), symbols_(feed.channels()) {
  for (u32 channel = 0; channel < feed.channels(); ++channel) archives_.emplace_back(feed, channel);
}

void ChannelServer::apply(u8 channel, ByteView bytes) {
  const Message message = decode(feed_.feed(), bytes.data(), bytes.size());
  const auto symbol = [&]() -> SymbolImage& {
    return symbols_[channel][message.symbol_index != 0 ? message.symbol_index : message.name];
  };
  const auto rest = [&](SymbolImage& image, u64 id, Side side, u64 shares, Millionths price) {
    if (shares == 0) return;
    image.orders[id] = {side, static_cast<u32>(shares), price};
    owners_[id] = &image;
  };
  if (message.action == Action::kSetClock) clocks_[channel][bytes[1]].assign(bytes.begin(), bytes.end());
  if (message.describes_symbol) symbol().definition.assign(bytes.begin(), bytes.end());
  if (message.action == Action::kTradingStatus) symbol().status.assign(bytes.begin(), bytes.end());
  if (message.action == Action::kAdd) {
    rest(symbol(), message.order, message.side, message.shares, message.price);
    return;
  }
  const auto owner = owners_.extract(message.order);
  if (owner.empty()) return;
  SymbolImage& image = *owner.mapped();
  const ImageOrder old = image.orders.extract(message.order).mapped();
  if (message.action == Action::kModify) rest(image, message.order, old.side, message.shares, message.price);
  if (message.action == Action::kReplace) rest(image, message.other_id, old.side, message.shares, message.price);
  if (message.action == Action::kReduce || message.action == Action::kExecute) {
    rest(image, message.order, old.side, old.shares - message.shares, old.price);
  }
}

void ChannelServer::add(u8 channel, ByteView packet) {
  archives_[channel].add(packet);
  if (!config_.serves_snapshots) return;
  BlockWalk walk(network_framing(feed_.feed()), packet.data(), packet.size());
  u32 length = 0;
  while (const u8* message = walk.next(length)) apply(channel, {message, length});
}

u64 ChannelServer::resend(u8 channel, u64 first, u64 end) {
  constexpr std::size_t kPacketBytes = 1400;
  u64 next = first;
  while (next < end) {
    Bytes packet;
    const u16 count = archives_[channel].write_packet(next, end, kPacketBytes, packet).count;
    if (count == 0) break;
    next += count;
    if (feed_.feed() == Feed::kPillar)
      packet[2] = count == end - first ? pillar::kOnlyRetransmission : pillar::kRetransmission;
    outbox.push_back({Multicast::Group::kRepairs, channel, packet});
  }
  return next - first;
}

void PacketService::receive(ByteView bytes) {
  in_.insert(in_.end(), bytes.begin(), bytes.end());
  while (!is_done_ && in_.size() >= 2 && in_.size() >= load_little<2>(in_.data())) {
    const auto size = static_cast<u32>(load_little<2>(in_.data()));
    BlockWalk walk(framing_, in_.data(), size);
    u32 length = 0;
    while (const u8* message = walk.next(length)) take({message, length}, header_sequence(framing_, in_.data()));
    is_done_ |= !walk.at_end();
    in_.erase(in_.begin(), in_.begin() + size);
  }
  if (is_done_) in_.clear();
}

}  // namespace depthwall::sim
