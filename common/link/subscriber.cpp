#include "common/link/subscriber.hpp"

#include <utility>

namespace depthwall {
namespace {

constexpr const char* kFailedChecksum = "the books failed their checksum";

}  // namespace

Subscriber::Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics)
    : uplink_(std::move(uplink)),
      metrics_(metrics),
      faults_(metrics.counter("link_faults_total", "Frames missed, malformed or failing their checksum.",
                              {{"source", uplink_->name()}})) {}

std::string Subscriber::apply(const Frame& frame, VenueListener& listener, Nanos now) {
  const FrameHeader& header = frame.header;
  const bool is_snapshot = header.kind == FrameKind::kSnapshot;
  auto found = venues_.find(header.info.venue);
  if (found == venues_.end()) {
    if (!is_snapshot) return "an update came before its snapshot";
    if (venues_.size() == kVenuesMax) return "more than 64 venues";
    found = venues_.emplace(header.info.venue, Venue{VenueImage(header.info)}).first;
    found->second.latency = &metrics_.stage_latency("link", {{"venue", found->second.image.name()}});
  }
  Venue& venue = found->second;
  VenueImage& image = venue.image;
  const bool follows = header.info.epoch == image.info.epoch && header.info.depth == image.info.depth &&
                       header.number == venue.number + 1;
  if (!is_snapshot && !follows) return "a frame was missed";

  image.info = header.info;
  if (is_snapshot) image.clear();
  image.apply_soon(frame.records);
  if (header.unchecked == 0) image.ladders().expect(header.checksum);
  if (is_snapshot) image.ladders().settled();
  const bool agrees = image.ladders().is_sound();
  if (!agrees) image.info.state = State::kStale;
  venue.has_failed = !agrees;
  venue.number = header.number;
  venue.heard_at = now;
  lacks_sources_ = header.lacks_sources != 0;
  venue.latency->observe(unix_now() - header.sent_unix);
  if (is_snapshot || !agrees) {
    listener.on_snapshot(image, now);
  } else {
    listener.on_update(image, frame.records, header.received_unix, now);
  }
  return agrees ? "" : kFailedChecksum;
}

int Subscriber::step(VenueListener& listener, Nanos now) {
  int work = 0;
  for (; work < 32; ++work) {
    const std::optional<Bytes> bytes = uplink_->receive(now);
    if (!bytes) break;
    Frame frame{};
    std::string fault = decode_frame(*bytes, frame);
    if (fault.empty()) fault = apply(frame, listener, now);
    if (fault.empty()) continue;
    faults_.add();
    uplink_->reconnect(fault, now);
  }
  for (auto& [name, venue] : venues_) {
    if (!venue.image.ladders().is_sound() && !std::exchange(venue.has_failed, true)) {
      venue.image.info.state = State::kStale;
      listener.on_snapshot(venue.image, now);
      faults_.add();
      uplink_->reconnect(kFailedChecksum, now);
    }
    const bool lost_touch = !uplink_->problem().empty() || now - venue.heard_at > kStaleAfter;
    if (!lost_touch || venue.image.info.state == State::kStale) continue;
    venue.image.info.state = State::kStale;
    listener.on_update(venue.image, {}, 0, now);
  }
  return work;
}

}  // namespace depthwall
