#include "common/link/subscriber.hpp"

#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr u16 kHopsMax = 8;
constexpr const char* kFailedChecksum = "the books failed their checksum";

}  // namespace

Subscriber::Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics, SubscriberOptions options)
    : uplink_(std::move(uplink)),
      metrics_(metrics),
      options_(std::move(options)),
      faults_(metrics.counter("link_faults_total", "Frames missed, malformed or failing their checksum.",
                              {{"source", uplink_->name()}})),
      mismatches_(metrics.counter("link_checksum_mismatches_total",
                                  "Times the books differed from the source's checksum.",
                                  {{"source", uplink_->name()}})),
      up_(metrics.gauge("link_up", "1 while the source's frames are coming.", {{"source", uplink_->name()}})),
      bytes_(metrics.counter("link_received_bytes_total", "Bytes of frames received.", {{"source", uplink_->name()}})),
      gpu_bytes_(metrics.counter("link_gpu_received_bytes_total", "Bytes of deltas that landed in GPU memory.",
                                 {{"source", uplink_->name()}})),
      clock_offset_(metrics.span("link_clock_offset_seconds", "How far the source's clock is ahead.",
                                 {{"source", uplink_->name()}})),
      clock_uncertainty_(metrics.span("link_clock_uncertainty_seconds",
                                      "The most that the offset can be out by; 0 until it is known.",
                                      {{"source", uplink_->name()}})) {}

void Subscriber::describe(control::Link& link) const {
  link.set_peer(uplink_->name());
  link.set_is_source(true);
  link.set_problem(uplink_->problem());
  if (!uplink_->problem().empty()) return;
  link.set_memory(uplink_->uses_gpu_memory() ? "device" : "host");
  link.set_transports(uplink_->paths());
  link.set_encrypted(uplink_->is_encrypted());
  link.set_clock_offset_ns(clock_.best().offset);
  link.set_clock_uncertainty_ns(clock_.best().uncertainty);
}

// The host reads them too: to check them before any kernel does, and for its own image.
std::string Subscriber::take_deltas(const TransportEvent& event) {
  const std::size_t bytes = event.part ? event.part.size : event.message.size();
  if (bytes == 0 || bytes % sizeof(LevelDelta) != 0 || !early_deltas_.empty()) return "deltas that belong to no frame";
  early_deltas_.resize(bytes / sizeof(LevelDelta));
  early_on_gpu_ = event.part;
  if (event.part) {
    event.part.read(early_deltas_.data());
  } else {
    std::memcpy(early_deltas_.data(), event.message.data(), bytes);
  }
  gpu_bytes_.add(event.part.size);
  return are_valid(early_deltas_) ? "" : "a frame with a field out of range";
}

void Subscriber::respell(Frame& frame) {
  if (frame.records.symbols.empty()) return;
  const std::string venue = text_of(frame.header.info.venue);
  respelled_.assign(frame.records.symbols.begin(), frame.records.symbols.end());
  for (SymbolUpdate& update : respelled_) update.name = to_name(options_.spelling->of(venue, text_of(update.name)));
  frame.records.symbols = respelled_;
}

std::string Subscriber::take(const TransportEvent& event, VenueListener& listener, Nanos now) {
  if (event.kind == TransportEvent::Kind::kPart) return take_deltas(event);
  if (const std::optional<ClockProbe> probe = ClockProbe::decode(event.message)) {
    clock_.add(*probe, options_.unix_clock());
    clock_offset_.set(clock_.best().offset);
    clock_uncertainty_.set(clock_.best().uncertainty);
    return {};
  }
  Frame frame{};
  if (std::string fault = decode_frame(event.message, frame); !fault.empty()) return fault;
  if (!early_deltas_.empty()) {
    if (!frame.records.deltas.empty()) return "deltas that belong to no frame";
    frame.records.deltas = early_deltas_;
    frame.records.deltas_on_gpu = std::exchange(early_on_gpu_, {});
  }
  answers_probes_ = true;
  respell(frame);
  std::string fault = apply(frame, listener, now);
  early_deltas_.clear();
  return fault;
}

void Subscriber::reconnect(const std::string& why, Nanos now) {
  faults_.add();
  if (why == kFailedChecksum) mismatches_.add();
  uplink_->reconnect(why, now);
}

void Subscriber::watch_link(Nanos now) {
  const bool is_up = uplink_->problem().empty();
  if (!is_up) {
    early_deltas_.clear();
    early_on_gpu_ = {};
    answers_probes_ = false;
    if (transport_ != nullptr) std::exchange(transport_, nullptr)->set(0);
    return;
  }
  if (transport_ == nullptr) {
    transport_ =
        &metrics_.gauge("link_transport", "1 for the memory and UCX transports by which a source's frames come.",
                        {{"source", uplink_->name()},
                         {"memory", uplink_->uses_gpu_memory() ? "device" : "host"},
                         {"transports", uplink_->paths()}});
    transport_->set(1);
  }
  if (!answers_probes_ || now < probe_at_) return;
  uplink_->send(ClockProbe{.asked_unix = options_.unix_clock()}.encode());
  answers_probes_ = false;  // Until its next frame, so that probes do not pile up for a frozen source.
  probe_at_ = now + ClockOffset::kProbeEvery;
}

std::string Subscriber::apply(const Frame& frame, VenueListener& listener, Nanos now) {
  const FrameHeader& header = frame.header;
  const bool is_snapshot = header.kind == FrameKind::kSnapshot;
  // In a ring, a dead node's last frame would go round for ever.
  if (header.hops > kHopsMax) return "its books passed through over 8 aggregators; do two name each other in --from?";
  auto found = venues_.find(header.info.venue);
  if (found == venues_.end()) {
    if (!is_snapshot) return "an update came before its snapshot";
    if (venues_.size() == kVenuesMax) return "more than 64 venues";
    found = venues_.emplace(header.info.venue, Venue{VenueImage(header.info)}).first;
    found->second.latency = &metrics_.stage_latency("link", {{"venue", found->second.image.name()}});
    if (options_.on_new_venue) options_.on_new_venue(found->second.image.name(), now);
  }
  Venue& venue = found->second;
  VenueImage& image = venue.image;
  const bool follows = header.info.epoch == image.info.epoch && header.info.depth == image.info.depth &&
                       header.number == venue.number + 1;
  if (!is_snapshot && !follows) return "a frame was missed";

  image.info = header.info;
  if (is_snapshot) {
    image.clear();
    image.source = uplink_->name();
  }
  image.session = header.session;
  image.restarts = header.restarts;
  image.hops = header.hops + 1;
  image.is_gpu_fed = uplink_->uses_gpu_memory();
  image.apply_soon(frame.records);
  if (header.unchecked == 0) image.ladders().expect(header.checksum);
  if (is_snapshot) image.ladders().settled();
  const bool agrees = image.ladders().is_sound();
  // An aggregator that restarts may reach only a node that was left on an earlier date. A replay of one is newer.
  const bool has_date = header.info.date != kNoDate;
  const bool has_gone_back =
      has_date && header.info.date < venue.latest_date && header.info.epoch < venue.latest_dates_epoch;
  if (has_date && !has_gone_back) {
    venue.latest_date = header.info.date;
    venue.latest_dates_epoch = header.info.epoch;
  }
  if (has_gone_back || !agrees) image.info.state = State::kStale;
  venue.has_failed = !agrees;
  venue.number = header.number;
  venue.heard_at = now;
  lacks_sources_ = header.lacks_sources != 0;
  const Nanos now_unix = options_.unix_clock();
  venue.latency->observe(now_unix - clock_.to_local(header.sent_unix, now_unix));
  if (is_snapshot || !agrees) {
    if (is_snapshot) image.snapshot_on_gpu = frame.records.deltas_on_gpu;
    listener.on_snapshot(image, now);
    image.snapshot_on_gpu = {};
  } else {
    listener.on_update(image, frame.records, clock_.to_local(header.received_unix, now_unix), now);
  }
  return agrees ? "" : kFailedChecksum;
}

int Subscriber::step(VenueListener& listener, Nanos now) {
  if (options_.on_step) options_.on_step(now);
  int work = 0;
  for (; work < 32; ++work) {
    const std::optional<TransportEvent> event = uplink_->receive(now);
    if (!event) break;
    bytes_.add(event->message.size() + event->part.size);
    const std::string fault = take(*event, listener, now);
    if (fault.empty()) continue;
    reconnect(fault, now);
    break;
  }
  bool is_heard = false;
  for (auto& [name, venue] : venues_) {
    if (!venue.image.ladders().is_sound() && !std::exchange(venue.has_failed, true)) {
      venue.image.info.state = State::kStale;
      listener.on_snapshot(venue.image, now);
      reconnect(kFailedChecksum, now);
    }
    const bool lost_touch = !uplink_->problem().empty() || now - venue.heard_at > kStaleAfter;
    is_heard |= !lost_touch;
    if (!lost_touch || venue.image.info.state == State::kStale) continue;
    venue.image.info.state = State::kStale;
    listener.on_update(venue.image, {}, 0, now);
  }
  up_.set(is_heard ? 1 : 0);
  watch_link(now);
  return work;
}

}  // namespace depthwall
