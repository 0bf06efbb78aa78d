#include "common/link/publisher.hpp"

#include "common/link/clock_offset.hpp"
#include "common/link/local_link.hpp"

namespace depthwall {

Publisher::Publisher(Transport* transport, Metrics& metrics, std::function<Nanos()> unix_clock)
    : transport_(transport),
      context_(metrics, std::move(unix_clock)),
      slow_peers_(metrics.counter("link_conflations_total",
                                  "Times a subscriber took in nothing for 0.1 s while frames waited.")),
      peer_count_(metrics.gauge("link_subscribers", "Subscribers connected.")) {}

std::unique_ptr<Uplink> Publisher::connect_locally(bool takes_gpu_memory) {
  LocalLink link = make_local_link();
  local_transport_ = std::move(link.server);
  local_.transport = local_transport_.get();
  local_.takes_gpu_memory = takes_gpu_memory;
  return std::move(link.uplink);
}

void Publisher::offer(TableSource& table) {
  const auto [entry, is_new] = streams_.try_emplace(table.head().info.venue, table, context_);
  VenueStream& stream = entry->second;
  if (!is_new) return stream.switch_to(table);
  if (local_.interest.number() != 0) stream.add(local_);
  for (auto& [id, peer] : peers_) {
    if (peer.subscription.interest.number() != 0) stream.add(peer.subscription);
  }
}

// False for a message that a subscriber has no business sending.
bool Publisher::hear(Subscription& subscription, ByteView message) {
  if (const std::optional<u64> cost = decode_receipt(message)) {
    subscription.cost_received = *cost;
    return *cost <= subscription.cost_sent;
  }
  if (std::optional<ClockProbe> probe = ClockProbe::decode(message)) {
    probe->answered_unix = context_.unix_clock();
    // Behind a long queue it would tell little.
    if (subscription.transport->backlog(subscription.peer) < kWindowBytes)
      subscription.transport->send(subscription.peer, std::make_shared<const Bytes>(probe->encode()));
    return true;
  }
  std::optional<control::Interest> interest = decode_interest(message);
  if (!interest) return false;
  if (subscription.interest.number() == 0) {
    for (auto& [name, stream] : streams_) stream.add(subscription);
  }
  subscription.interest = std::move(*interest);
  return true;
}

void Publisher::drop(PeerId peer) {
  if (const auto found = peers_.find(peer); found != peers_.end()) {
    for (auto& [name, stream] : streams_) stream.remove(found->second.subscription);
    peers_.erase(found);
  }
  roster_.forget(peer);
  transport_->close(peer);
}

void Publisher::handle(const TransportEvent& event, Nanos now) {
  if (event.kind == TransportEvent::Kind::kAccepted) {
    if (strangers_.size() < 4 * Roster::kSubscribersMax) {
      strangers_[event.peer] = now + kTokenLife;
    } else {
      transport_->close(event.peer);
    }
    return;
  }
  if (strangers_.erase(event.peer) != 0 && event.message.size() == sizeof(u64)) {
    if (const std::optional<Admission> admission =
            roster_.admit(event.peer, load_little<8>(event.message.data()), now)) {
      peers_[event.peer] = {{transport_, event.peer, admission->takes_gpu_memory}};
      return;
    }
  }
  const auto found = peers_.find(event.peer);
  if (found == peers_.end() || !hear(found->second.subscription, event.message)) return drop(event.peer);
  if (!std::exchange(found->second.has_paths, true)) roster_.set_paths(event.peer, transport_->paths_to(event.peer));
}

// One that has stopped reading holds on to its last frames, and must give them up when others need the memory.
void Publisher::watch_peers(Nanos now) {
  std::erase_if(strangers_, [&](const auto& stranger) {
    if (stranger.second < now) transport_->close(stranger.first);
    return stranger.second < now;
  });
  std::vector<PeerId> frozen;
  for (auto& [id, peer] : peers_) {
    const Nanos blocked = peer.subscription.has_room() ? 0 : now - peer.subscription.sent_at;
    const bool is_slow = blocked >= VenueStream::kHeartbeat;
    if (!std::exchange(peer.is_slow, is_slow) && is_slow) slow_peers_.add();
    if (context_.lacks_memory && blocked > kSecond) frozen.push_back(id);
  }
  context_.lacks_memory = false;
  for (const PeerId peer : frozen) drop(peer);
}

int Publisher::step(Nanos now) {
  int work = 0;
  while (const std::optional<TransportEvent> event = local_transport_ ? local_transport_->poll() : std::nullopt) {
    if (!hear(local_, event->message)) local_transport_->close(0);
  }
  for (; transport_ != nullptr && work < 64; ++work) {
    const std::optional<TransportEvent> event = transport_->poll();
    if (!event) break;
    handle(*event, now);
  }
  for (const PeerId peer : roster_.take_dismissed()) drop(peer);
  if (now >= watch_at_) {
    watch_at_ = now + 10 * kMillisecond;
    watch_peers(now);
  }
  for (auto& [name, stream] : streams_) work += stream.step(now);
  peer_count_.set(peers_.size());
  return work;
}

}  // namespace depthwall
