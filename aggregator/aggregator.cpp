#include "aggregator/aggregator.hpp"

#include <algorithm>

#include "common/core/text.hpp"
#include "common/service/log.hpp"
#include "kernels/merge/ladder_merge.hpp"

namespace depthwall {

void Aggregator::subscribe(std::unique_ptr<Uplink> uplink, const SubscriberOptions& options) {
  sources_.push_back(std::make_unique<Source>(std::move(uplink), metrics_, options));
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

void Aggregator::follow(Venue& venue, const VenueImage& image, Nanos now) {
  const VenueInfo& info = image.info;
  Standing& standing = venue.standing;
  if (std::exchange(standing.state, info.worst_state()) != info.worst_state()) standing.since = now;
  standing.has_sound_books = is_trusted(info.state);
  if (std::exchange(standing.session, image.session) != image.session) standing.rival_sequence = 0;
  if (std::exchange(standing.sequence, info.sequence) > info.sequence) standing.rival_sequence = 0;
  venue.meters.record(image);
}

bool Aggregator::stands_by(Venue& venue, const VenueImage& image, Nanos now) {
  if (venue.image == &image || takes_over(image, venue.standing, now)) return false;
  venue.standing.note_rival(image, now);
  if (is_trusted(image.info.worst_state())) {
    venue.standbys.insert(&image);
  } else {
    venue.standbys.erase(&image);
  }
  venue.standby_count.set(venue.standbys.size());
  return true;
}

void Aggregator::on_snapshot(const VenueImage& image, Nanos now) {
  auto found = venues_.find(image.info.venue);
  if (found == venues_.end()) {
    const std::string name = image.name();
    if (venues_.size() == kMergedVenuesMax) {
      if (refused_.insert(image.info.venue).second) log_warning("{} is left out: the limit is 16 venues", name);
      return;
    }
    const Labels labels{{"venue", name}};
    const Venue venue{&image,
                      VenueMeters(metrics_, name),
                      metrics_.stage_latency("merge", labels),
                      metrics_.gauge("venue_standbys", "Other sources on which the venue is live or closed.", labels),
                      metrics_.counter("failovers_total", "Times another source of the venue took over.", labels),
                      metrics_.gauge("venue_sources", "Sources that have ever offered the venue.", labels)};
    found = venues_.emplace(image.info.venue, venue).first;
  }
  Venue& venue = found->second;
  venue.sources.insert(&image);
  venue.source_count.set(venue.sources.size());
  if (stands_by(venue, image, now)) return;
  if (std::exchange(venue.image, &image) != &image) {
    log_warning("{} was {}, so its other source takes over, at sequence {}", image.name(),
                venue.standing.state == State::kLive ? "behind" : name_of(venue.standing.state), image.info.sequence);
    venue.failovers.add();
    venue.standbys.erase(&image);
    venue.standby_count.set(venue.standbys.size());
    venue.standing.since = now;
  }
  follow(venue, image, now);
  listener_.on_snapshot(image, now);
}

void Aggregator::on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) {
  const auto found = venues_.find(image.info.venue);
  if (found == venues_.end()) return;
  Venue& venue = found->second;
  if (stands_by(venue, image, now)) return;
  if (venue.image != &image) return on_snapshot(image, now);
  const Nanos start = steady_now();
  follow(venue, image, now);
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
  return std::ranges::any_of(venues_, [](const auto& entry) { return entry.second.standing.has_sound_books; });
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
  for (const std::string& name : unreached()) status.add_unreached(name);
  for (const auto& source : sources_) source->subscriber.describe(*status.add_links());
  for (control::Venue& venue : *status.mutable_venues()) {
    venue.set_standbys(static_cast<u32>(venues_.at(to_name(venue.venue())).standbys.size()));
  }
}

}  // namespace depthwall
