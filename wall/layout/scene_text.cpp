#include "wall/layout/scene_text.hpp"

#include <fmt/format.h>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr State kApartLook = State::kRecovering;  // A yellow outline, for what is kept from the other venues.

// A still picture is of a moment within the day, when the market had not closed.
std::string words_for(State state, Age age, bool still) {
  if (still && state == State::kClosed) return "STILL";
  const std::string word = in_capitals(name_of(state));
  return still || state == State::kLive ? word : word + " " + format_age(age);
}

// Finds the most urgent state among some venues, and who is in it.
class Verdict {
 public:
  void hear(const VenueInfo& venue, State state, Age age) {
    if (urgency(state) > urgency(state_)) {
      state_ = state;
      count_ = 0;
    }
    if (state != state_) return;
    if (count_++ == 0 || age.span > oldest_.span) oldest_ = age;
    venue_ = venue.venue;
  }

  // All is well in a pane without a tag. A warning outlasts a pause, since it still holds for the frozen book.
  [[nodiscard]] stage::Tag tag(const Moment& moment) const {
    if (state_ == State::kLive && moment.paused) return {{}, label_of("PAUSED"), State::kIncomplete};
    if (count_ == 0 || state_ == State::kLive || (state_ == State::kClosed && moment.still)) return {};
    const std::string who = count_ == 1 ? text_of(venue_) : std::to_string(count_) + " VENUES";
    return {label_of(state_ == State::kClosed ? "" : who), label_of(words_for(state_, oldest_, moment.still)), state_};
  }

 private:
  State state_ = State::kClosed;
  u32 count_ = 0;
  Age oldest_;
  Name venue_{};
};

stage::VenueCaption caption_left_out(const ShownVenue& venue) {
  stage::VenueCaption caption{label_of(text_of(venue.venue)), {{}, label_of("LEFT OUT"), kApartLook}};
  if (venue.outdated == Outdated::kEarlierDate) {
    caption.details[0] = label_of("still on " + format_date(venue.date));
  } else {
    caption.details[0].add("file ended ").add_time(venue.time, true);
  }
  return caption;
}

// In the autumn, one hour comes twice.
const char* zone_of(Nanos instant) {
  if (is_repeated(instant)) return " EDT";
  return is_dated(instant - kHour) && is_repeated(instant - kHour) ? " EST" : " NY";
}

// Recordings of different times have no clock in common; the strip gives each its own.
void caption_clock(VenueInfos infos, stage::Strip& strip) {
  const u32 current = current_venues(infos);
  const Nanos latest = latest_time(infos, current);
  bool has_replay = false;
  bool is_spread = false;
  for (const ShownVenue& venue : infos) {
    has_replay |= venue.is_current() && venue.origin == Origin::kReplay;
    is_spread |= venue.is_current() && latest - venue.time > kMinute;
  }
  if (latest == 0) return;
  const Date date = trading_date(infos, current);
  const bool has_clock = !has_replay || !is_spread;
  if (has_clock) strip.clock.add_time(latest, true).add(zone_of(latest));
  if (date == kNoDate || !is_dated(latest)) return;
  if (has_clock) strip.date = label_of(format_date(new_york_day(latest)));
  if (!has_clock || date != new_york_day(latest))
    (has_clock ? strip.trading_date : strip.date) = label_of("trading date " + format_date(date));
}

}  // namespace

stage::Label label_of(std::string_view text) {
  stage::Label label;
  for (const char letter : text) label.add(letter);
  return label;
}

std::optional<u64> MessageRates::measure(const VenueInfo& venue, Nanos now) {
  if (venue.origin == Origin::kReplay && venue.state == State::kRecovering) {
    rates_.erase(venue.venue);  // What a seek leaps over was not played.
    return {};
  }
  Rate& rate = rates_.try_emplace(venue.venue, Rate{venue.messages, now}).first->second;
  if (now - rate.since >= kSecond) {
    const auto fresh = static_cast<double>(venue.messages - std::min(venue.messages, rate.messages));
    rate = {venue.messages, now, static_cast<u64>(fresh / to_seconds(now - rate.since))};
  }
  return rate.per_second;
}

stage::VenueCaption caption_venue(const ShownVenue& venue, const Pace& pace, bool with_time, const Moment& moment) {
  if (!venue.is_current() && !venue.is_shown_apart()) return caption_left_out(venue);
  const std::string words = words_for(venue.worst_state(), moment.ages.of(venue, moment.now), moment.still);
  stage::VenueCaption caption{label_of(text_of(venue.venue)), {{}, label_of(words), venue.worst_state()}};
  auto* detail = caption.details.begin();
  if (venue.is_shown_apart()) {
    if (is_trusted(venue.worst_state())) caption.tag = {{}, label_of("OTHER DAY"), kApartLook};
    caption.details = {label_of(format_date(venue.date)), stage::Label().add_time(venue.time, true)};
    return caption;
  }
  const stage::Label lost = stage::Label().add_quantity(venue.messages_lost).add(" lost");
  if (venue.messages_lost > 0) *detail++ = lost;
  if (venue.time != 0 && (with_time || venue.state != State::kLive)) detail++->add_time(venue.time, true);
  if (pace.messages_per_second && venue.state != State::kClosed && !moment.still) {
    detail++->add_quantity(*pace.messages_per_second).add("/s");
    if (pace.latency_ms) *detail++ = label_of(fmt::format("{:.1f} ms", *pace.latency_ms));
  } else if (!moment.still) {
    detail++->add_quantity(venue.messages).add(" msgs");
  }
  if (venue.messages_lost == 0) *detail = lost;
  return caption;
}

stage::SymbolCaption caption_symbol(const SymbolTrack& track, VenueInfos infos, const Moment& moment) {
  stage::SymbolCaption caption{.symbol = label_of(track.choice().symbol), .depth = kDepthMax};
  Verdict verdict;
  bool is_live = false;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    is_live |= track.part(place).image != nullptr && track.part(place).state_on(infos[place]) == State::kLive;
  }
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const SymbolTrack::Part& part = track.part(place);
    if (part.image == nullptr) continue;
    const VenueInfo& venue = infos[place];
    const State state = part.state_on(venue);
    caption.venues |= 1U << place;
    if (!sets_price(state, is_live)) caption.suspect |= 1U << place;
    caption.depth = std::min<u32>(caption.depth, venue.depth);
    caption.partial_volume |= venue.volume_partial != 0 || state == State::kIncomplete;
    verdict.hear(venue, state, moment.ages.of(venue, part.number, state, moment.now));
  }
  caption.time = latest_time(infos, caption.venues);
  const Date date = trading_date(infos, caption.venues);
  caption.has_date = date != kNoDate;
  caption.tag = verdict.tag(moment);
  if ((caption.venues & current_venues(infos)) == 0 && caption.has_date &&
      (caption.tag.words.length == 0 || caption.tag.state == State::kClosed)) {
    caption.tag = {{}, label_of(format_date(date)), kApartLook};
  }
  return caption;
}

// A venue's letter is the first that no earlier one has taken, after any prefix that all share, as in SIM-A.
void caption_books(VenueInfos infos, const Moment& moment, stage::Scene& scene) {
  std::size_t shared = Name().size();
  for (const ShownVenue& venue : infos)
    shared =
        std::min<std::size_t>(shared, std::ranges::mismatch(venue.venue, infos[0].venue).in1 - venue.venue.begin());
  std::string taken;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const ShownVenue& venue = infos[place];
    stage::VenueCaption& caption = scene.venues[place];
    caption.state = moment.still && venue.state == State::kClosed ? State::kLive : venue.state;
    caption.partial_volume = venue.volume_partial != 0;
    caption.time = venue.time;
    if (infos.size() == 1) continue;
    const std::string name = text_of(venue.venue);
    const std::string letters =
        in_capitals(name.substr(shared < 2 ? 0 : std::min(shared, name.size())) + name) + "ABCDEFGHIJKLMNOP";
    taken += caption.letter = *std::ranges::find_if(letters, [&](unsigned char letter) {
      return std::isalnum(letter) != 0 && taken.find(static_cast<char>(letter)) == std::string::npos;
    });
  }
}

void caption_unreached(const std::vector<std::string>& sources, stage::Scene& scene) {
  if (sources.empty()) return;
  scene.strip.alert.add_number(sources.size()).add(" MISSING");
  (scene.venue_count == 0 ? scene.message : scene.strip.pace) =
      label_of(fmt::format("waiting for {}", fmt::join(sources, ", ")));
}

void caption_market(VenueInfos infos, const Moment& moment, stage::Scene& scene) {
  const auto any = [&](Origin origin) { return std::ranges::find(infos, origin, &VenueInfo::origin) != infos.end(); };
  stage::Label& mode = scene.strip.mode;
  if (any(Origin::kSimulated)) mode.add("SIMULATED");
  if (any(Origin::kReplay)) mode.add(mode.length == 0 ? "REPLAY" : ", REPLAY");
  if (infos.empty()) return;
  Verdict verdict;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (!infos[place].is_current()) continue;
    verdict.hear(infos[place], infos[place].worst_state(), moment.ages.of(infos[place], moment.now));
    if (!is_trusted(infos[place].state)) scene.suspect_feeds |= 1U << place;
  }
  scene.market_tag = verdict.tag(moment);
  caption_clock(infos, scene.strip);
}

}  // namespace depthwall
