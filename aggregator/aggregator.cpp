#include "aggregator/aggregator.hpp"

#include <algorithm>

#include "aggregator/consolidate.hpp"
#include "common/core/text.hpp"
#include "common/service/log.hpp"
#include "kernels/merge/ladder_merge.hpp"

namespace depthwall {
namespace {

bool takes_over(const VenueImage& candidate, State in_use) {
  if (in_use == State::kClosed) return candidate.info.state == State::kLive;
  return is_trusted(candidate.info.state) && !is_trusted(in_use);
}

}  // namespace

void Aggregator::subscribe(std::unique_ptr<Uplink> uplink) {
  sources_.push_back(std::make_unique<Source>(std::move(uplink), metrics_));
}

int Aggregator::step(Nanos now) {
  int work = 0;
  for (std::size_t index = 0; index < sources_.size(); ++index) work += step_source(index, *this, now);
  return work;
}

int Aggregator::step_source(std::size_t index, VenueListener& relay, Nanos now) {
  Source& source = *sources_[index];
  const int work = source.subscriber.step(relay, now);
  source.knows_venues.store(source.subscriber.knows_venues(), std::memory_order_relaxed);
  source.lacks_sources.store(source.subscriber.lacks_sources(), std::memory_order_relaxed);
  const std::string& problem = source.subscriber.uplink().problem();
  if (problem == source.logged_problem) return work;
  source.logged_problem = problem;
  if (problem.empty()) {
    log_info("subscribed to {}", source.name);
  } else {
    log_warning("{}: {}; trying again", source.name, problem);
  }
  return work;
}

void Aggregator::on_snapshot(const VenueImage& image, Nanos now) {
  auto found = venues_.find(image.info.venue);
  if (found == venues_.end()) {
    const std::string name = image.name();
    if (venues_.size() == kMergedVenuesMax) {
      if (refused_.insert(image.info.venue).second) log_warning("{} is left out: the limit is 16 venues", name);
      return;
    }
    const Venue venue{&image, VenueMeters(metrics_, name), metrics_.stage_latency("merge", {{"venue", name}})};
    found = venues_.emplace(image.info.venue, venue).first;
  }
  Venue& venue = found->second;
  if (venue.image != &image) log_warning("{} comes from two sources; only one counts at a time", image.name());
  if (venue.image != &image && !takes_over(image, venue.state)) return;
  venue.image = &image;
  venue.state = image.info.state;
  venue.meters.record(image);
  listener_.on_snapshot(image, now);
}

void Aggregator::on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) {
  const auto found = venues_.find(image.info.venue);
  if (found == venues_.end()) return;
  Venue& venue = found->second;
  if (venue.image != &image) {
    if (takes_over(image, venue.state)) on_snapshot(image, now);
    return;
  }
  const Nanos start = steady_now();
  venue.state = image.info.state;
  venue.meters.record(image);
  listener_.on_update(image, records, received_unix, now);
  venue.latency.observe(steady_now() - start);
}

std::vector<const VenueImage*> Aggregator::venues() const {
  std::vector<const VenueImage*> images;
  images.reserve(venues_.size());
  for (const auto& [name, venue] : venues_) images.push_back(venue.image);
  return images;
}

bool Aggregator::lacks_sources() const {
  const auto lacks = [](const auto& source) {
    return !source->knows_venues.load(std::memory_order_relaxed) ||
           source->lacks_sources.load(std::memory_order_relaxed);
  };
  return !refused_.empty() || std::ranges::any_of(sources_, lacks);
}

bool Aggregator::is_ready() const {
  return std::ranges::any_of(venues_, [](const auto& entry) { return is_trusted(entry.second.state); });
}

std::vector<std::string> Aggregator::unreached() const {
  std::vector<std::string> names;
  for (const auto& source : sources_) {
    if (!source->knows_venues.load(std::memory_order_relaxed)) names.push_back(source->name);
    if (source->lacks_sources.load(std::memory_order_relaxed)) names.push_back("a source of " + source->name);
  }
  for (const Name& venue : refused_) names.push_back(text_of(venue));
  return names;
}

void Aggregator::describe(control::Status& status) const {
  status.set_role("aggregator");
  status.set_backend("cpu");
  for (const std::string& name : unreached()) status.add_unreached(name);
}

void Aggregator::add_books(const std::string& symbol, u32 depth, control::Books& books) const {
  const ConsolidatedBook merged = consolidate(venues(), symbol, depth);
  control::Book& book = *books.add_books();
  book.set_symbol(symbol);
  book.set_state(std::string(name_of(merged.state)));
  book.set_volume(merged.volume);
  for (const Level& level : merged.sides[kBid]) add_level(level, *book.mutable_bids());
  for (const Level& level : merged.sides[kAsk]) add_level(level, *book.mutable_asks());
}

}  // namespace depthwall
