#include "common/link/publisher.hpp"

#include <utility>

#include "common/link/clock_offset.hpp"

namespace depthwall {

Publisher::Publisher(Transport& transport, Metrics& metrics, std::function<Nanos()> unix_clock)
    : transport_(transport),
      unix_clock_(std::move(unix_clock)),
      bytes_sent_(metrics.counter("link_sent_bytes_total", "Bytes of frames sent to subscribers.")),
      gpu_bytes_sent_(metrics.counter("link_gpu_sent_bytes_total", "Those of them that were sent from GPU memory.")),
      snapshots_sent_(metrics.counter("link_snapshots_sent_total", "Snapshots sent to subscribers.")),
      fallen_behind_(metrics.counter("link_conflations_total", "Times a slow subscriber was moved to a new snapshot.")),
      subscriber_count_(metrics.gauge("link_subscribers", "Subscribers connected.")) {}

void Publisher::dismiss_if(const std::function<bool(const Admission&)>& is_unwelcome) {
  std::erase_if(subscribers_, [&](const auto& entry) {
    if (!is_unwelcome(entry.second.admission)) return false;
    transport_.close(entry.first);
    return true;
  });
}

std::vector<Publisher::Link> Publisher::links() const {
  std::vector<Link> links;
  links.reserve(subscribers_.size());
  for (const auto& [peer, subscription] : subscribers_)
    links.push_back({subscription.admission, transport_.paths_to(peer)});
  return links;
}

Publisher::Parcel& Publisher::parcel_for(const Admission& admission, Parcels& parcels) {
  return parcels[admission.takes_gpu_memory ? 1 : 0];
}

std::size_t Publisher::send(PeerId peer, const Parcel& parcel) {
  if (parcel.deltas) transport_.send_part(peer, parcel.deltas);
  transport_.send(peer, parcel.frame);
  gpu_bytes_sent_.add(parcel.deltas.size);
  bytes_sent_.add(parcel.frame->size() + parcel.deltas.size);
  return parcel.frame->size() + parcel.deltas.size;
}

void Publisher::on_snapshot(const VenueImage& image, Nanos /*now*/) {
  streams_[image.info.venue].image = &image;
  for (auto& [peer, subscription] : subscribers_) subscription.current.erase(image.info.venue);
}

FrameHeader Publisher::header_of(const Stream& stream, bool checked) const {
  return {.lacks_sources = static_cast<u8>(lacks_sources_),
          .number = stream.number,
          .checksum = checked ? stream.image->checksum() : 0,
          .sent_unix = unix_clock_(),
          .info = stream.image->info,
          .unchecked = checked ? 0U : 1U,
          .session = stream.image->session,
          .restarts = stream.image->restarts,
          .hops = stream.image->hops};
}

void Publisher::on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) {
  Stream& stream = streams_.at(image.info.venue);
  ++stream.number;
  stream.sent_at = now;
  const bool checked = image.ladders().is_empty() || now - stream.unchecked_since.value_or(now) >= kUncheckedMax;
  stream.unchecked_since = checked ? std::nullopt : std::optional(stream.unchecked_since.value_or(now));
  Parcels parcels;
  for (auto& [peer, subscription] : subscribers_) {
    if (!subscription.current.contains(image.info.venue)) continue;
    if (transport_.backlog(peer) > kBacklogBytesMax + subscription.snapshot_bytes) {
      subscription.current.clear();
      subscription.fell_behind = true;
      fallen_behind_.add();
      continue;
    }
    const Admission& admission = subscription.admission;
    Parcel& parcel = parcel_for(admission, parcels);
    if (!parcel.frame) {
      FrameHeader header = header_of(stream, checked);
      header.received_unix = received_unix;
      FrameRecords inside = records;
      if (admission.takes_gpu_memory) parcel.deltas = records.deltas_on_gpu;
      if (parcel.deltas) inside.deltas = {};
      parcel.frame = std::make_shared<const Bytes>(encode_frame(header, inside));
    }
    send(peer, parcel);
  }
}

void Publisher::handle(const TransportEvent& event, Nanos now) {
  if (event.kind == TransportEvent::Kind::kAccepted) {
    if (strangers_.size() < 4 * kSubscribersMax) {
      strangers_[event.peer] = now + kTokenLife;
    } else {
      transport_.close(event.peer);
    }
    return;
  }
  const bool was_stranger = strangers_.erase(event.peer) != 0;
  if (was_stranger && event.message.size() == sizeof(u64)) {
    std::optional<Admission> admission = tokens_.redeem(load_little<8>(event.message.data()), now);
    if (admission && subscribers_.size() < kSubscribersMax) {
      subscribers_[event.peer] = {std::move(*admission)};
      return;
    }
  }
  if (std::optional<ClockProbe> probe = ClockProbe::decode(event.message); probe && subscribers_.contains(event.peer)) {
    probe->answered_unix = unix_clock_();
    // Behind a long queue it would tell little.
    if (transport_.backlog(event.peer) < kBacklogBytesMax / 16)
      transport_.send(event.peer, std::make_shared<const Bytes>(probe->encode()));
    return;
  }
  subscribers_.erase(event.peer);
  transport_.close(event.peer);
}

Publisher::Parcel Publisher::cut_snapshot(const Stream& stream, const Admission& admission) const {
  Bytes whole = stream.image->snapshot(header_of(stream));
  Block block;
  if (Frame frame{}; admission.takes_gpu_memory && pool_ && decode_frame(whole, frame).empty()) {
    if (!frame.records.deltas.empty()) block = pool_->take(frame.records.deltas.size_bytes());
    if (block) {
      block.write(std::exchange(frame.records.deltas, {}).data());
      whole = encode_frame(frame.header, frame.records);
    }
  }
  return {std::make_shared<const Bytes>(std::move(whole)), block};
}

// Cutting a snapshot holds up ingest. So those who fell behind share one, and get them at a rate that costs it about
// a fiftieth of its time.
int Publisher::send_snapshots(Nanos now) {
  constexpr Nanos kPauseForEachByte = 100;
  constexpr Nanos kPauseMax = 5 * kSecond;
  const bool may_catch_up = now >= catch_up_at_;
  std::map<Name, Parcels> cut;
  for (auto& [peer, subscription] : subscribers_) {
    if (subscription.current.size() == streams_.size() || (subscription.fell_behind && !may_catch_up)) continue;
    // One that fell behind must first take in everything that it was sent.
    if (transport_.backlog(peer) > (subscription.current.empty() ? 0 : kBacklogBytesMax)) continue;
    subscription.snapshot_bytes = 0;
    for (const auto& [venue, stream] : streams_) {
      if (!subscription.current.insert(venue).second) continue;
      Parcel& parcel = parcel_for(subscription.admission, cut[venue]);
      if (!parcel.frame) parcel = cut_snapshot(stream, subscription.admission);
      subscription.snapshot_bytes += send(peer, parcel);
      snapshots_sent_.add();
    }
    if (std::exchange(subscription.fell_behind, false)) {
      catch_up_at_ = now + std::min(kPauseForEachByte * static_cast<Nanos>(subscription.snapshot_bytes), kPauseMax);
    }
  }
  return cut.empty() ? 0 : 1;
}

int Publisher::step(Nanos now) {
  int work = 0;
  for (; work < 64; ++work) {
    const std::optional<TransportEvent> event = transport_.poll();
    if (!event) break;
    handle(*event, now);
  }
  std::erase_if(strangers_, [&](const auto& stranger) {
    if (stranger.second < now) transport_.close(stranger.first);
    return stranger.second < now;
  });
  work += send_snapshots(now);
  for (const auto& [venue, stream] : streams_) {
    const bool owes_check =
        now - stream.unchecked_since.value_or(now) >= kCheckAfter && stream.image->ladders().is_empty();
    if (owes_check || now - stream.sent_at >= kHeartbeat) on_update(*stream.image, {}, 0, now);
  }
  subscriber_count_.set(subscribers_.size());
  return work;
}

}  // namespace depthwall
