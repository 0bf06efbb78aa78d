#include "wall/board.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/service/log.hpp"
#include "kernels/stage/views.hpp"
#include "wall/layout/arrangement.hpp"

namespace depthwall {
namespace {

constexpr u32 kFloorLettersMin = 100;

}  // namespace

void Board::start_over() {
  chosen_.clear();  // The old choice has no claim on any place.
  survey_.look_for(ranking(), wanted_);
  reconsider();
}

void Board::show(std::vector<std::string> symbols) {
  wanted_ = std::move(symbols);
  start_over();
}

void Board::copy_choice(std::vector<std::string> symbols) {
  copied_ = std::move(symbols);
  reconsider();
}

void Board::use_layout(std::optional<Layout> layout) {
  const Ranking before = ranking();
  layout_ = std::move(layout);
  if (ranking() != before) start_over();
  reconsider();
}

void Board::zoom(std::string symbol) {
  zoomed_ = std::move(symbol);
  reconsider();
}

std::vector<std::string> Board::symbols_starting(const std::string& prefix, std::size_t most) const {
  std::vector<std::string> symbols;
  const std::map<std::string, u32>& names = market_.table().by_name();
  for (auto at = names.lower_bound(prefix); at != names.end() && at->first.starts_with(prefix) && symbols.size() < most;
       ++at) {
    if (market_.table().find(at->first) != nullptr) symbols.push_back(at->first);
  }
  return symbols;
}

// More symbols are followed than most layouts show, so that one which rises into view, or comes back, has a past.
void Board::choose() {
  const MarketTable& table = market_.table();
  if (is_named() || !copied_.empty()) {
    chosen_ = choose_named(table, market_.infos(), copied_.empty() ? table.names_for(wanted_) : copied_);
  } else {
    chosen_ = choose_leaders(survey_.claims(), ranking(), chosen_);
  }
  zoom_choices_ = choose_named(table, market_.infos(), {zoomed_});
  std::vector<PaneChoice> followed = chosen_;
  const auto add = [&](const PaneChoice& choice) {
    if (std::ranges::none_of(followed, [&](const auto& other) { return other.continues(choice); }))
      followed.push_back(choice);
  };
  std::ranges::for_each(zoom_choices_, add);
  for (const PaneChoice& choice : market_.choices()) {
    // A node that restarts lists nothing at first.
    const bool is_unlisted = table.find(choice.symbol) == nullptr;
    if (followed.size() < stage::kTracksMax &&
        (is_unlisted || std::ranges::count(choose_named(table, market_.infos(), {choice.symbol}), choice) > 0))
      add(choice);
  }
  market_.follow(std::move(followed), history());
}

void Board::refresh(Nanos now) {
  catch_up(now);
  if (now - surveyed_at_ < (chosen_.empty() ? kSecond / 10 : kSecond)) return;
  survey(now);
  market_.read_tracks();
}

void Board::survey(Nanos now) {
  surveyed_at_ = now;
  market_.read_table();
  std::vector<std::string> holders;
  holders.reserve(chosen_.size());
  for (const PaneChoice& choice : chosen_) holders.push_back(choice.symbol);
  survey_.run(market_.infos(), market_.sources(), holders);
  choose();
}

void Board::catch_up(Nanos now) {
  market_.note_refusals(now);
  reconsiders_ |= market_.take_news();
  if (std::exchange(reconsiders_, false)) survey(now);
  market_.read_tracks();
}

const Layout& Board::layout_for(const stage::Sheet& sheet) const {
  if (layout_ && !is_zoomed()) return *layout_;
  if (!is_zoomed() && is_named() && wanted_.size() > 1) return *preset_named("grid");
  return *preset_named(is_zoomed() || sheet.width < sheet.type.width(kFloorLettersMin) ? "focus" : "floor");
}

void Board::arrange(stage::Scene& scene, std::span<SymbolTrack* const> tracks) {
  const Layout& layout = layout_for(scene.sheet);
  layout_name_ = layout.name;
  arrange_strip(scene);
  const Occasion occasion{static_cast<u32>(tracks.size()), is_named(), survey_.reply().has_auctions};
  const u32 left_out = tracks.empty() ? 0 : arrange_panes(layout, occasion, scene);
  if (std::exchange(logged_left_out_, left_out) < left_out) {
    log_warning("{} of the layout's panes are too small for the type, and left out", left_out);
  }
  if (left_out > 0 && scene.pane_count == 0) scene.message = label_of("type too large");
  stage::allot_work(scene, survey_.reply().tile_places);

  std::set<u32> places;
  std::vector<std::string> heated;
  for (const stage::Pane& pane : std::span(scene.panes).first(scene.pane_count)) {
    if (shows_one_symbol(pane.view)) places.insert(pane.symbol);
    if (pane.view == stage::View::kHeatmap) heated.push_back(tracks[pane.symbol]->choice().symbol);
  }
  market_.watch_closely(std::move(heated));
  scene.symbol_count = places.empty() ? 0 : *places.rbegin() + 1;
  shown_.clear();
  for (const u32 place : places) shown_.push_back(tracks[place]->choice().symbol);
  if (!is_zoomed()) unzoomed_ = shown_;
}

const stage::Scene& Board::compose(const stage::Sheet& sheet, const Remarks& remarks, stage::FrameMemory frame,
                                   Nanos now) {
  const bool is_fresh_look = remarks.still || remarks.is_last || reconsiders_;
  catch_up(now);
  market_.take_skipped_samples(now);
  std::vector<SymbolTrack*> tracks;
  for (const PaneChoice& choice : is_zoomed() ? zoom_choices_ : chosen_) {
    const auto follows = [&](const auto& track) { return track->choice().continues(choice); };
    tracks.push_back(std::ranges::find_if(market_.tracks(), follows)->get());
  }

  stage::Compose& composed = *composed_;
  stage::Scene& scene = composed.scene = {.sheet = sheet};
  const VenueInfos infos = market_.infos();
  const Moment moment{market_.ages(), now, remarks.still, remarks.paused};
  caption_market(infos, moment, scene);
  for (const ShownVenue& venue : infos) {
    const Pace pace{rates_.measure(venue, now), remarks.latency_ms[scene.venue_count]};
    scene.venues[scene.venue_count++] =
        caption_venue(venue, pace, venue.origin == Origin::kReplay || scene.strip.clock.length == 0, moment);
  }
  if (!remarks.still && !remarks.paused) {
    scene.strip.pace = label_of(remarks.pace);
    if (const std::optional<double> slowest = std::ranges::max(remarks.latency_ms)) {
      scene.strip.short_pace = label_of(fmt::format("{:.0f} ms", std::ceil(*slowest)));
    }
  }
  caption_unreached(remarks.unreached, scene);
  if (tracks.empty() && scene.message.length == 0) {
    const char* unchosen = survey_.reply().has_test_books ? "no books but those of test issues" : "no books yet";
    scene.message.add(wanted_.empty() && !is_zoomed() ? unchosen : "no venue quotes the chosen symbols");
  }
  arrange(scene, tracks);

  for (u32 place = 0; place < scene.symbol_count; ++place) {
    SymbolTrack& track = *tracks[place];
    track.publish_tape(now, is_fresh_look);
    scene.symbols[place] = caption_symbol(track, infos, moment);
    const bool has_heatmap = std::ranges::any_of(std::span(scene.panes).first(scene.pane_count), [&](const auto& pane) {
      return pane.view == stage::View::kHeatmap && pane.symbol == place;
    });
    const MarketTable::Row* row = market_.table().find(track.choice().symbol);
    composed.symbols[place] = track.shown(row == nullptr ? stage::Instrument{} : row->instrument, infos, has_heatmap);
  }
  composed.frame = frame;
  composed.sources = market_.sources();
  stager_.send(stage::CommandKind::kCompose, composed, 0, composed.symbols.data() + scene.symbol_count);
  stager_.flush();
  return scene;
}

std::optional<stage::FrameShape> Board::stage() {
  const stage::FrameShape shape = stager_.stage();
  return market_.has_new_refusals() ? std::nullopt : std::optional(shape);
}

}  // namespace depthwall
