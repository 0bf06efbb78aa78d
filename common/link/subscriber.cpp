#include "common/link/subscriber.hpp"

#include <algorithm>
#include <utility>

#include "common/link/link_messages.hpp"
#include "common/market/market_text.hpp"
#include "common/market/row_store.hpp"

namespace depthwall {
namespace {

constexpr u16 kHopsMax = 8;

ByteView bytes_of(const TransportEvent& event) {
  return event.part ? ByteView(event.part.data.get(), event.part.size) : ByteView(event.message);
}

std::unique_lock<std::mutex> hold(const ImageLock& lock) { return lock ? lock() : std::unique_lock<std::mutex>(); }

std::vector<u32> numbers_of(const VenueImage& image, const std::vector<std::string>& names, std::size_t most) {
  std::vector<u32> numbers;
  for (const std::string& name : names) {
    for (auto [at, end] = image.by_name().equal_range(name); at != end && numbers.size() < most; ++at)
      numbers.push_back(at->second->symbol);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

Subscriber::Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics, SubscriberOptions options)
    : uplink_(std::move(uplink)),
      metrics_(metrics),
      options_(std::move(options)),
      faults_(metrics.counter("link_faults_total", "Frames missed, malformed or failing their checksum.",
                              {{"source", uplink_->name()}})),
      mismatches_(metrics.counter("link_checksum_mismatches_total", "Frames that failed their checksum.",
                                  {{"source", uplink_->name()}})),
      up_(metrics.gauge("link_up", "1 while the source's frames are coming.", {{"source", uplink_->name()}})),
      bytes_(metrics.counter("link_received_bytes_total", "Bytes of frames received.", {{"source", uplink_->name()}})),
      gpu_bytes_(metrics.counter("link_gpu_received_bytes_total", "Bytes of frames that landed in GPU memory.",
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

void Subscriber::ask_for(Interest interest) {
  const std::scoped_lock lock(next_interest_mutex_);
  next_interest_ = std::move(interest);
  has_next_interest_.store(true, std::memory_order_relaxed);
}

void Subscriber::respell(std::shared_ptr<const Spelling> spelling) {
  const std::scoped_lock lock(next_interest_mutex_);
  next_spelling_ = std::move(spelling);
  has_next_interest_.store(true, std::memory_order_relaxed);
}

bool Subscriber::is_served() const {
  return !has_next_interest_.load(std::memory_order_relaxed) && std::ranges::all_of(venues_, [&](const auto& entry) {
    return entry.second.last.interest == interest_number_;
  });
}

std::vector<const VenueImage*> Subscriber::venues() const {
  std::vector<const VenueImage*> images;
  images.reserve(venues_.size());
  for (const auto& [name, venue] : venues_) images.push_back(&venue.image);
  return images;
}

// Names are turned into numbers here, so a publisher needs no directory and knows nothing of spelling.
void Subscriber::send_interest(bool is_new, RowStore* store) {
  const Interest& wish = options_.interest;
  control::Interest interest;
  for (auto& [name, venue] : venues_) {
    const std::vector<u32> wanted = numbers_of(venue.image, wish.symbols, kWantedSymbolsMax);
    const std::vector<u32> wide = numbers_of(venue.image, wish.wide, kInterestWideMax);
    if (store != nullptr && venue.wanted != wanted) store->want(venue.image, wanted);
    is_new |= std::exchange(venue.wanted, wanted) != wanted;
    is_new |= std::exchange(venue.wide, wide) != wide;
    is_new |= std::exchange(venue.asked_epoch, venue.image.info.epoch) != venue.image.info.epoch &&
              (!wish.all_depth || !wide.empty());
    std::erase_if(venue.deep, [&](u32 symbol) { return !std::ranges::binary_search(wanted, symbol); });
    venue.image.set_deep(venue.deep, venue.image.is_all_deep() && wish.all_depth);
    control::Interest::Venue& entry = *interest.add_venues();
    entry.set_venue(text_of(name));
    entry.set_epoch(venue.asked_epoch);
    entry.mutable_symbols()->Add(wanted.begin(), wanted.end());
    entry.mutable_wide()->Add(wide.begin(), wide.end());
    entry.set_log(venue.last.log);
    entry.set_logged(venue.last.logged);
  }
  if (!is_new) return;
  interest_number_ = interest_number_ % INT32_MAX + 1;
  all_depth_since_ = wish.all_depth ? std::min(all_depth_since_, interest_number_) : UINT32_MAX;
  interest.set_number(interest_number_);
  interest.set_all_depth(wish.all_depth);
  interest.set_trades(wish.trades);
  interest.set_bars(wish.bars);
  interest.set_snapshots(snapshots_asked_);
  interest.set_pause_us(static_cast<u32>(wish.pause / kMicrosecond));
  interest.set_figures_pause_us(static_cast<u32>(wish.figures_pause / kMicrosecond));
  uplink_->send(encode_interest(interest));
}

// Until the latest interest is followed, only what every one since the last followed has asked for is sure.
void Subscriber::note_depth(Venue& venue, const FrameHeader& header) const {
  const bool is_followed = header.interest == interest_number_ && header.info.epoch == venue.asked_epoch;
  if (is_followed || header.kind == FrameKind::kSnapshot) venue.deep = is_followed ? venue.wanted : std::vector<u32>();
  venue.image.set_deep(venue.deep, header.interest >= all_depth_since_);
}

std::string Subscriber::take(TransportEvent event, VenueListener& listener, Nanos now, const ImageLock& lock) {
  if (event.kind == TransportEvent::Kind::kPart) {
    if (parts_.size() == kParts.size()) return "parts that belong to no frame";
    if (event.part.gpu >= 0) gpu_bytes_.add(event.part.size);
    parts_.push_back(std::move(event));
    return {};
  }
  if (const std::optional<ClockProbe> probe = ClockProbe::decode(event.message)) {
    clock_.add(*probe, options_.unix_clock());
    clock_offset_.set(clock_.best().offset);
    clock_uncertainty_.set(clock_.best().uncertainty);
    return {};
  }
  return take_frame(event.message, listener, now, lock);
}

std::string Subscriber::take_frame(ByteView message, VenueListener& listener, Nanos now, const ImageLock& lock) {
  std::vector<TransportEvent> events = std::exchange(parts_, {});
  PartBytes apart;
  std::ranges::transform(events, apart.begin(), bytes_of);
  // Before the work, so that the next frame is cut meanwhile.
  cost_received_ += window_cost(message.size() + apart[0].size() + apart[1].size() + apart[2].size());
  if (cost_received_ - cost_told_ >= kReceiptEveryBytes) uplink_->send(encode_receipt(cost_told_ = cost_received_));
  Frame frame{};
  if (std::string fault = open_frame(message, std::span(apart).first(events.size()), frame); !fault.empty())
    return fault;

  RowStore* store = listener.row_store();
  std::array<Block, kParts.size()> unread;
  auto next_event = events.begin();
  for (const Part part : kParts) {
    TransportEvent* event = frame.header.is_apart[part] != 0 && next_event != events.end() ? &*next_event++ : nullptr;
    const bool is_on_gpu = event != nullptr && event->part.gpu >= 0;
    if (store != nullptr && part != kLogPart) {
      unread[part] = is_on_gpu ? event->part : store->keep(frame.parts[part]);
    } else if (is_on_gpu) {
      event->message.resize(event->part.size);
      event->part.read(event->message.data());
      frame.parts[part] = event->message;
    }
  }
  if (std::string fault = read_parts(frame, std::span(kParts).first(store != nullptr ? 1 : kParts.size()));
      !fault.empty())
    return fault;
  answers_probes_ = true;
  const std::unique_lock held = hold(lock);
  return apply(frame, unread, listener, now);
}

void Subscriber::reconnect(const std::string& why, Nanos now) {
  faults_.add();
  if (why == kFailedChecksum) mismatches_.add();
  uplink_->reconnect(why, now);
}

void Subscriber::watch_link(Nanos now) {
  const bool is_up = uplink_->problem().empty();
  if (!is_up) {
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

std::string Subscriber::apply(const Frame& frame, std::span<const Block> unread, VenueListener& listener, Nanos now) {
  const FrameHeader& header = frame.header;
  const bool is_snapshot = header.kind == FrameKind::kSnapshot;
  // In a ring, a dead node's last frame would go round for ever.
  if (header.hops > kHopsMax) return "its books passed through over 8 aggregators; do two name each other in --from?";
  auto found = venues_.find(header.info.venue);
  if (found == venues_.end()) {
    if (!is_snapshot) return "an update came before its snapshot";
    if (venues_.size() == kVenuesMax) return "more than 64 venues";
    found = venues_.try_emplace(header.info.venue, header.info).first;
    found->second.latency = &metrics_.stage_latency("link", {{"venue", found->second.image.name()}});
    if (options_.on_new_venue) options_.on_new_venue(found->second.image.name(), now);
  }
  Venue& venue = found->second;
  VenueImage& image = venue.image;
  const bool follows =
      header.info.epoch == image.info.epoch && header.info.depth == image.info.depth && venue.last.number != 0;
  if (header.number != venue.last.number + 1 || (!is_snapshot && !follows)) return "a frame was missed";

  note_depth(venue, header);
  const VenueChanges changes = image.apply(frame, options_.spelling.get());
  RowStore* store = listener.row_store();
  if (store != nullptr) store->store(image, header, unread[kSummaryPart], unread[kDepthPart]);
  if (is_snapshot) image.source = uplink_->name();
  if (!is_snapshot && header.log_gaps != venue.last.log_gaps) ++image.log_gaps;
  venue.last = header;
  const bool has_names = !options_.interest.symbols.empty() || !options_.interest.wide.empty();
  if (is_snapshot || (has_names && !changes.symbols.empty())) send_interest(false, store);
  // An aggregator that restarts may reach only a node that was left on an earlier date. A replay of one is newer.
  const bool has_date = header.info.date != kNoDate;
  const bool has_gone_back =
      has_date && header.info.date < venue.latest_date && header.info.epoch < venue.latest_dates_epoch;
  if (has_date && !has_gone_back) {
    venue.latest_date = header.info.date;
    venue.latest_dates_epoch = header.info.epoch;
  }
  // A source whose rows are refused must not take over from another.
  const std::string_view fault = store != nullptr ? store->fault_in(image) : "";
  if (has_gone_back || !fault.empty()) image.info.state = State::kStale;
  venue.heard_at = now;
  lacks_sources_ = header.lacks_sources != 0;
  const Nanos now_unix = options_.unix_clock();
  venue.latency->observe(now_unix - clock_.to_local(header.sent_unix, now_unix));
  if (is_snapshot) listener.on_snapshot(image, now);
  if (!is_snapshot || !changes.trades.empty())
    listener.on_update(image, changes, clock_.to_local(header.received_unix, now_unix), now);
  return std::string(fault);
}

int Subscriber::step(VenueListener& listener, Nanos now, const ImageLock& lock) {
  if (has_next_interest_.load(std::memory_order_relaxed)) {
    const std::unique_lock held = hold(lock);
    const std::scoped_lock next(next_interest_mutex_);
    options_.interest = next_interest_;
    if (std::exchange(options_.spelling, next_spelling_) != next_spelling_) ++snapshots_asked_;
    has_next_interest_.store(false, std::memory_order_relaxed);
    if (connection_ != 0) send_interest(true, listener.row_store());
  }
  int work = 0;
  for (; work < 32; ++work) {
    std::optional<TransportEvent> event = uplink_->receive(now);
    if (std::exchange(connection_, uplink_->connections()) != uplink_->connections()) {
      parts_.clear();
      cost_received_ = cost_told_ = 0;
      for (auto& [name, venue] : venues_) venue.last.number = 0;
      const std::unique_lock held = hold(lock);
      send_interest(true, listener.row_store());
    }
    if (!event) break;
    bytes_.add(event->message.size() + event->part.size);
    const std::string fault = take(std::move(*event), listener, now, lock);
    if (fault.empty()) continue;
    reconnect(fault, now);
    break;
  }
  bool is_heard = false;
  for (auto& [name, venue] : venues_) {
    const bool lost_touch = !uplink_->problem().empty() || now - venue.heard_at > options_.stale_after;
    is_heard |= !lost_touch;
    if (!lost_touch || venue.image.info.state == State::kStale) continue;
    const std::unique_lock held = hold(lock);
    venue.image.info.state = State::kStale;
    listener.on_update(venue.image, {}, 0, now);
  }
  up_.set(is_heard ? 1 : 0);
  watch_link(now);
  return work;
}

}  // namespace depthwall
