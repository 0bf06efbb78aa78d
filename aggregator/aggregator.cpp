#include "aggregator/aggregator.hpp"

#include <algorithm>

#include "common/market/ladder_merge.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

std::string name_of_source(const VenueImage& image) { return image.source.empty() ? "another file" : image.source; }

}  // namespace

void Aggregator::subscribe(std::unique_ptr<Uplink> uplink, SubscriberOptions options) {
  options.interest = interest_;
  sources_.push_back(std::make_unique<Source>(std::move(uplink), metrics_, options));
}

void Aggregator::ask_for(const Interest& interest) {
  if (std::exchange(interest_, interest) == interest) return;
  for (const auto& source : sources_) source->subscriber.ask_for(interest);
}

int Aggregator::step(Nanos now) {
  int work = 0;
  for (std::size_t index = 0; index < sources_.size(); ++index) work += step_source(index, now);
  return work;
}

int Aggregator::step_source(std::size_t index, Nanos now, const ImageLock& lock) {
  Source& source = *sources_[index];
  const int work = source.subscriber.step(*this, now, lock);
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
  venue.meters.record(info);
  venue.meters.record_symbols(image);
  venue.reach.follow(image);
  venue.info = info;
  venue.session.follow(image);
  venue.sources[&image].follow_in_use(image);
  if (!image.source.empty()) venue.log.follow(info, now);  // A venue in this process logs its own.
  find_outdated();
}

void Aggregator::find_outdated() {
  const auto info_of = [](const auto& entry) -> const VenueInfo& { return entry.second.info; };
  for (auto& [name, venue] : venues_) {
    const Outdated why = outdated_among(venues_, info_of, venue.info);
    if (std::exchange(venue.outdated, why) == why) continue;
    if (why == Outdated::kNo) {
      log_info("{} is merged again", text_of(name));
    } else {
      log_warning("{} is left out: {}", text_of(name), explain(why, venue.info));
    }
  }
}

bool Aggregator::stands_by(Venue& venue, const VenueImage& image, Nanos now) {
  if (venue.image == &image) return false;
  SessionMatch& match = venue.sources[&image];
  const std::string why_not_before = match.why_not();
  const SessionMatch::Verdict verdict = match.judge(image, venue.session, venue.standing.state);
  if (takes_over(image, verdict, venue.standing, now)) return false;
  if (match.why_not() != why_not_before) {
    if (match.why_not().empty()) {
      log_info("{} can stand by for {} again", name_of_source(image), image.name());
    } else {
      log_warning("{} is not a standby for {}: {}", name_of_source(image), image.name(), match.why_not());
    }
  }
  const bool is_same = verdict == SessionMatch::Verdict::kSame;
  if (is_same) venue.standing.note_rival(image, now);
  if (is_same && is_trusted(image.info.worst_state())) {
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
    const Venue venue{
        &image,
        VenueMeters(metrics_, name),
        metrics_.stage_latency("merge", labels),
        metrics_.gauge("venue_standbys", "Other sources on which the same session is live or closed.", labels),
        metrics_.counter("failovers_total", "Times another source of the venue took over.", labels),
        metrics_.gauge("venue_sources", "Sources that have ever offered the venue.", labels)};
    found = venues_.emplace(image.info.venue, venue).first;
  }
  Venue& venue = found->second;
  venue.sources.try_emplace(&image);
  venue.source_count.set(venue.sources.size());
  if (stands_by(venue, image, now)) return;
  std::vector<Trade> missed;  // Made between the failure and the switch.
  if (std::exchange(venue.image, &image) != &image) {
    missed = image.trades_from(image.log_after(venue.reach));
    log_warning("{} was {}, so its other source takes over, at sequence {}", image.name(),
                venue.standing.state == State::kLive ? "behind" : name_of(venue.standing.state), image.info.sequence);
    venue.failovers.add();
    venue.standbys.erase(&image);
    venue.standby_count.set(venue.standbys.size());
    venue.standing.since = now;
  }
  follow(venue, image, now);
  listener_.on_snapshot(image, now);
  if (!missed.empty()) listener_.on_update(image, {.trades = missed}, 0, now);
}

void Aggregator::on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) {
  const auto found = venues_.find(image.info.venue);
  if (found == venues_.end()) return;
  Venue& venue = found->second;
  if (stands_by(venue, image, now)) return;
  if (venue.image != &image) return on_snapshot(image, now);
  const Nanos start = steady_now();
  follow(venue, image, now);
  listener_.on_update(image, changes, received_unix, now);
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
    const Venue& known = venues_.at(to_name(venue.venue()));
    venue.set_standbys(static_cast<u32>(known.standbys.size()));
    for (const auto& [image, match] : known.sources) {
      if (!match.why_not().empty()) venue.add_not_standbys(name_of_source(*image) + ": " + match.why_not());
    }
    std::sort(venue.mutable_not_standbys()->begin(), venue.mutable_not_standbys()->end());
  }
}

}  // namespace depthwall
