#include "aggregator/aggregator.hpp"

#include <algorithm>

#include "common/market/ladder_merge.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

std::string name_of_source(const VenueImage& image) { return image.source.empty() ? "another file" : image.source; }

// A frame has a flag for each channel up to the highest, which tells only those that differ from the venue.
void add_channels(const VenueImage& image, control::Venue& venue) {
  for (std::size_t number = 0; number < image.channels.size(); ++number) {
    const ChannelInfo& info = image.channels[number];
    if (has_channels(image.info.feed) && info.sequence == 0 && info.flag == State::kLive) continue;
    control::Channel& channel = *venue.add_channels();
    channel.set_channel(static_cast<u32>(number + 1));
    channel.set_state(std::string(name_of(image.info.state_of(info.flag))));
    channel.set_sequence(info.sequence);
  }
}

}  // namespace

void Aggregator::subscribe(std::unique_ptr<Uplink> uplink, SubscriberOptions options) {
  options.interest = interest_;
  sources_.push_back(std::make_unique<Source>(std::move(uplink), metrics_, options));
}

void Aggregator::remove_source(const std::string& name, Nanos now) {
  removed_.insert(name);
  for (const auto& source : sources_) {
    if (source->name == name) source->hang_up_at.store(now + kHandOverWait, std::memory_order_relaxed);
  }
}

void Aggregator::restore_source(const std::string& name) {
  removed_.erase(name);
  for (const auto& source : sources_) {
    if (source->name == name) source->hang_up_at.store(kNever, std::memory_order_relaxed);
  }
}

void Aggregator::respell(const std::shared_ptr<const Spelling>& spelling) {
  for (const auto& source : sources_) source->subscriber.respell(spelling);
}

void Aggregator::ask_for(const Interest& interest) {
  if (std::exchange(interest_, interest) == interest) return;
  for (const auto& source : sources_) source->subscriber.ask_for(interest);
}

int Aggregator::step(Nanos now) {
  int work = 0;
  for (const auto& source : sources_) work += step_source(*source, now);
  return work;
}

void Aggregator::hang_up(Source& source, Nanos now, const ImageLock& lock) {
  source.subscriber.uplink().hang_up("it was removed");
  source.subscriber.step(*this, now, lock);  // Which marks its images stale.
  metrics_.set_hidden("source", source.name, true);
  const std::unique_lock held = lock ? lock() : std::unique_lock<std::mutex>();
  for (const VenueImage* image : source.subscriber.venues()) {
    const auto found = venues_.find(image->info.venue);
    if (found == venues_.end()) continue;
    found->second.sources.erase(image);
    found->second.standbys.erase(image);
    count_sources(found->second);
  }
  log_info("no longer subscribed to {}", source.name);
}

int Aggregator::step_source(Source& source, Nanos now, const ImageLock& lock) {
  const bool is_gone = now >= source.hang_up_at.load(std::memory_order_relaxed);
  if (std::exchange(source.has_hung_up, is_gone) != is_gone) {
    if (is_gone) {
      hang_up(source, now, lock);
    } else {
      metrics_.set_hidden("source", source.name, false);
      source.subscriber.uplink().reconnect(source.logged_problem = "connecting", now);
    }
  }
  const int work = source.subscriber.step(*this, now, lock);
  if (is_gone) return work;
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

void Aggregator::count_sources(Venue& venue) {
  venue.source_count.set(venue.sources.size());
  venue.standby_count.set(venue.standbys.size());
  venue.other_date_count.set(
      std::ranges::count_if(venue.sources, [](const auto& source) { return source.second.is_on_other_date(); }));
}

bool Aggregator::stands_by(Venue& venue, const VenueImage& image, Nanos now) const {
  if (venue.image == &image) return false;
  if (is_removed(image)) return true;
  SessionMatch& match = venue.sources[&image];
  const std::string why_not_before = match.why_not();
  const SessionMatch::Verdict verdict = match.judge(image, venue.session, venue.standing.state);
  const bool is_same = verdict == SessionMatch::Verdict::kSame;
  const bool is_sound = is_same && is_trusted(image.info.worst_state());
  // A removed source gives way to a sound standby at once, and to any other when it has been hung up on.
  if (is_removed(*venue.image) && (is_sound || !venue.sources.contains(venue.image))) return false;
  if (takes_over(image, verdict, venue.standing, now)) return false;
  if (match.why_not() != why_not_before) {
    if (match.why_not().empty()) {
      log_info("{} can stand by for {} again", name_of_source(image), image.name());
    } else {
      log_warning("{} is not a standby for {}: {}", name_of_source(image), image.name(), match.why_not());
    }
  }
  if (is_same) venue.standing.note_rival(image, now);
  if (is_sound) {
    venue.standbys.insert(&image);
  } else {
    venue.standbys.erase(&image);
  }
  count_sources(venue);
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
        metrics_.gauge("venue_sources", "Sources that have ever offered the venue.", labels),
        metrics_.gauge("venue_sources_on_other_date", "Sources whose trading date is not that of the one in use.",
                       labels)};
    found = venues_.emplace(image.info.venue, venue).first;
  }
  Venue& venue = found->second;
  venue.sources.try_emplace(&image);
  count_sources(venue);
  if (stands_by(venue, image, now)) return;
  std::vector<Trade> missed;  // Made between the failure and the switch.
  if (venue.image != &image) {
    const std::string_view fault = venue.standing.state == State::kLive ? "behind" : name_of(venue.standing.state);
    missed = image.trades_from(image.log_after(venue.reach));
    log_warning("{} was {}, so its other source takes over, at sequence {}", image.name(),
                is_removed(*venue.image) ? "on a source that has been removed" : fault, image.info.sequence);
    venue.image = &image;
    venue.failovers.add();
    venue.standbys.erase(&image);
    venue.standing.since = now;
  }
  follow(venue, image, now);
  count_sources(venue);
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
  for (const auto& [name, venue] : venues_) {
    if (!venue.sources.empty()) images.push_back(venue.image);
  }
  return images;
}

bool Aggregator::lacks_sources() const {
  const auto lacks = [&](const auto& source) {
    if (removed_.contains(source->name)) return false;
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
    if (removed_.contains(source->name)) continue;
    if (!source->knows_venues.load(std::memory_order_relaxed)) names.push_back(source->name);
    if (source->lacks_sources.load(std::memory_order_relaxed)) names.push_back("a source of " + source->name);
  }
  for (const Name& venue : refused_) names.push_back(text_of(venue));
  return names;
}

void Aggregator::describe(control::Status& status) const {
  for (const std::string& name : unreached()) status.add_unreached(name);
  for (const auto& source : sources_) {
    if (!removed_.contains(source->name)) source->subscriber.describe(*status.add_links());
  }
  for (control::Venue& venue : *status.mutable_venues()) {
    const Venue& known = venues_.at(to_name(venue.venue()));
    add_channels(*known.image, venue);
    venue.set_standbys(static_cast<u32>(known.standbys.size()));
    for (const auto& [image, match] : known.sources) {
      if (!match.why_not().empty()) venue.add_not_standbys(name_of_source(*image) + ": " + match.why_not());
    }
    std::sort(venue.mutable_not_standbys()->begin(), venue.mutable_not_standbys()->end());
  }
}

}  // namespace depthwall
