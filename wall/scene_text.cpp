#include "wall/scene_text.hpp"

#include <algorithm>
#include <bit>

#include "common/core/text.hpp"

namespace depthwall {
namespace {

// A still picture is of a moment within the day, when the market had not closed.
std::string words_for(State state, Age age, bool still) {
  if (still && state == State::kClosed) return "STILL";
  const std::string word = in_capitals(name_of(state));
  return still || state == State::kLive ? word : word + " " + format_age(age);
}

// What a reader most needs to hear comes last.
int urgency(State state) {
  constexpr std::array kRising{State::kClosed,     State::kLive,       State::kHalted,
                               State::kRecovering, State::kIncomplete, State::kStale};
  return static_cast<int>(std::ranges::find(kRising, state) - kRising.begin());
}

}  // namespace

stage::Label label_of(std::string_view text) {
  stage::Label label;
  for (const char letter : text) label.add(letter);
  return label;
}

stage::VenueCaption caption_venue(const VenueImage& venue, std::optional<u64> messages_per_second,
                                  const Moment& moment) {
  const VenueInfo& info = venue.info;
  stage::Label detail;
  if (info.origin == Origin::kReplay || info.state != State::kLive) detail.add_time(info.time, true).add("  ");
  if (messages_per_second && info.state != State::kClosed) {
    detail.add_quantity(*messages_per_second).add(" msg/s");
  } else if (!moment.still) {
    detail.add_quantity(info.messages).add(" msgs");
  }
  if (info.messages_lost > 0) detail.add("  ").add_quantity(info.messages_lost).add(" lost");
  return {label_of(venue.name()), label_of(words_for(info.state, moment.ages.of(venue, moment.now), moment.still)),
          detail, info.state};
}

stage::PaneCaption caption_pane(const PaneChoice& pane, std::span<const VenueImage* const> venues,
                                const Moment& moment) {
  stage::PaneCaption caption{.symbol = label_of(pane.symbol), .note_state = State::kClosed};
  std::vector<std::string> culprits;  // The venues in the most urgent state.
  Age oldest;
  for (std::size_t place = 0; place < venues.size(); ++place) {
    const VenueImage& venue = *venues[place];
    const auto symbol = venue.by_name().find(pane.symbol);
    if ((pane.venues >> place & 1) == 0 || symbol == venue.by_name().end()) continue;
    const State state = venue.by_name().count(pane.symbol) > 1 ? State::kIncomplete : venue.state_of(*symbol->second);
    caption.venues |= 1U << place;
    caption.time = std::max(caption.time, venue.info.time);
    if (!is_trusted(state)) caption.in_doubt |= 1U << place;
    caption.partial_volume |= venue.info.volume_partial != 0 || state == State::kIncomplete;
    if (urgency(state) > urgency(caption.note_state)) {
      caption.note_state = state;
      culprits.clear();
    }
    if (state != caption.note_state) continue;
    const Age age = moment.ages.of(venue, *symbol->second, moment.now);
    if (culprits.empty() || age.span > oldest.span) oldest = age;
    culprits.push_back(venue.name());
  }
  if (culprits.empty()) return caption;
  const std::string who = culprits.size() == 1 ? culprits[0] : std::to_string(culprits.size()) + " VENUES";
  caption.note = label_of(who + " " + words_for(caption.note_state, oldest, moment.still));
  return caption;
}

void caption_as_paused(stage::Scene& scene) {
  scene.pace = {};
  for (stage::PaneCaption& pane : scene.panes) {
    // A warning stays, since it still holds for the frozen book.
    if (pane.note_state != State::kLive) continue;
    pane.note = label_of("PAUSED");
    pane.note_state = State::kStale;
  }
}

void caption_market(std::span<const VenueImage* const> venues, stage::Scene& scene) {
  const auto any = [&](Origin origin) {
    return std::ranges::any_of(venues, [&](const VenueImage* venue) { return venue->info.origin == origin; });
  };
  if (any(Origin::kSimulated)) scene.mode.add("SIMULATED");
  if (any(Origin::kReplay)) scene.mode.add(scene.mode.length == 0 ? "REPLAY" : ", REPLAY");
  if (venues.empty()) return;
  // Recordings of different times have no clock in common; the strip gives each its own.
  const auto [earliest, latest] =
      std::ranges::minmax(venues, {}, [](const VenueImage* venue) { return venue->info.time; });
  if (any(Origin::kReplay) && latest->info.time - earliest->info.time > kMinute) return;
  if (latest->info.time != 0) scene.clock.add_time(latest->info.time, true).add(" NY");
}

}  // namespace depthwall
