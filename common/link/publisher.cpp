#include "common/link/publisher.hpp"

#include <random>

namespace depthwall {

Publisher::Publisher(Transport& transport, Metrics& metrics)
    : transport_(transport),
      bytes_sent_(metrics.counter("link_sent_bytes_total", "Bytes of frames sent to subscribers.")),
      snapshots_sent_(metrics.counter("link_snapshots_sent_total", "Snapshots sent to subscribers.")),
      fallen_behind_(metrics.counter("link_conflations_total", "Times a slow subscriber was moved to a new snapshot.")),
      subscriber_count_(metrics.gauge("link_subscribers", "Subscribers connected.")) {}

u64 Publisher::issue_token(Nanos now, u16 version) {
  if (tokens_.size() >= 4 * kSubscribersMax) tokens_.erase(tokens_.begin());
  std::random_device entropy;
  const u64 token = u64{entropy()} << 32 | entropy();
  tokens_[token] = {now + kTokenLife, version};
  return token;
}

void Publisher::on_snapshot(const VenueImage& image, Nanos /*now*/) {
  streams_[image.info.venue].image = &image;
  for (auto& [peer, subscription] : subscribers_) subscription.current.erase(image.info.venue);
}

FrameHeader Publisher::header_of(const Stream& stream, bool checked) const {
  return {.lacks_sources = static_cast<u8>(lacks_sources_),
          .number = stream.number,
          .checksum = checked ? stream.image->checksum() : 0,
          .sent_unix = unix_now(),
          .info = stream.image->info,
          .unchecked = checked ? 0U : 1U};
}

void Publisher::on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) {
  Stream& stream = streams_.at(image.info.venue);
  ++stream.number;
  stream.sent_at = now;
  const bool checked = image.ladders().is_empty() || now - stream.unchecked_since.value_or(now) >= kUncheckedMax;
  stream.unchecked_since = checked ? std::nullopt : std::optional(stream.unchecked_since.value_or(now));
  std::array<std::shared_ptr<const Bytes>, kLinkVersion - kOldestLinkVersion + 1> frames;
  for (auto& [peer, subscription] : subscribers_) {
    if (!subscription.current.contains(image.info.venue)) continue;
    if (transport_.backlog(peer) > kBacklogBytesMax + subscription.snapshot_bytes) {
      subscription.current.clear();
      fallen_behind_.add();
      continue;
    }
    std::shared_ptr<const Bytes>& frame = frames.at(subscription.version - kOldestLinkVersion);
    if (!frame) {
      FrameHeader header = header_of(stream, checked || subscription.version == 1);
      header.received_unix = received_unix;
      frame = std::make_shared<const Bytes>(encode_frame(header, records, subscription.version));
    }
    transport_.send(peer, frame);
    bytes_sent_.add(frame->size());
  }
}

void Publisher::handle(const TransportEvent& event, Nanos now) {
  if (event.kind == TransportEvent::Kind::kAccepted) {
    strangers_[event.peer] = now + kTokenLife;
    return;
  }
  const bool was_stranger = strangers_.erase(event.peer) != 0;
  if (was_stranger && event.message.size() == sizeof(u64)) {
    const auto token = tokens_.extract(load_little<8>(event.message.data()));
    if (token && subscribers_.size() < kSubscribersMax) {
      subscribers_[event.peer] = {.version = token.mapped().version};
      return;
    }
  }
  subscribers_.erase(event.peer);
  transport_.close(event.peer);
}

int Publisher::send_snapshots(PeerId peer, Subscription& subscription) {
  if (subscription.current.size() == streams_.size()) return 0;
  // One that fell behind must first take in everything that it was sent.
  if (transport_.backlog(peer) > (subscription.current.empty() ? 0 : kBacklogBytesMax)) return 0;
  subscription.snapshot_bytes = 0;
  for (const auto& [venue, stream] : streams_) {
    if (!subscription.current.insert(venue).second) continue;
    auto frame = std::make_shared<const Bytes>(stream.image->snapshot(header_of(stream), subscription.version));
    subscription.snapshot_bytes += frame->size();
    snapshots_sent_.add();
    transport_.send(peer, std::move(frame));
  }
  bytes_sent_.add(subscription.snapshot_bytes);
  return 1;
}

int Publisher::step(Nanos now) {
  int work = 0;
  for (; work < 64; ++work) {
    const std::optional<TransportEvent> event = transport_.poll();
    if (!event) break;
    handle(*event, now);
  }
  std::erase_if(tokens_, [&](const auto& token) { return token.second.expires_at < now; });
  std::erase_if(strangers_, [&](const auto& stranger) {
    if (stranger.second < now) transport_.close(stranger.first);
    return stranger.second < now;
  });
  for (auto& [peer, subscription] : subscribers_) work += send_snapshots(peer, subscription);
  for (const auto& [venue, stream] : streams_) {
    const bool owes_check =
        now - stream.unchecked_since.value_or(now) >= kCheckAfter && stream.image->ladders().is_empty();
    if (owes_check || now - stream.sent_at >= kHeartbeat) on_update(*stream.image, {}, 0, now);
  }
  subscriber_count_.set(subscribers_.size());
  return work;
}

}  // namespace depthwall
