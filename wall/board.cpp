#include "wall/board.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "common/service/log.hpp"
#include "kernels/stage/views.hpp"

namespace depthwall {
namespace {

constexpr u32 kFloorLettersMin = 100;
constexpr u32 kDeskLettersMin = 190;
constexpr int kDeskLinesMin = 48;

}  // namespace

void Board::start_over() {
  chosen_.clear();  // The old choice has no claim on any place.
  overview_.set_watchlist(wanted_);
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
  const Ranking before = this->layout().focus;
  layout_ = std::move(layout);
  if (this->layout().focus != before) start_over();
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
  // A heatmap that someone is looking into keeps its symbol.
  std::vector<std::string> kept = copied_;
  if (kept.empty() && !lens_.view().symbol.empty()) {
    for (const PaneChoice& choice : chosen_) {
      if (std::ranges::count(kept, choice.symbol) == 0) kept.push_back(choice.symbol);
    }
  }
  if (is_named() || !kept.empty()) {
    chosen_ = choose_named(table, market_.infos(), kept.empty() ? table.names_for(wanted_) : kept);
  } else {
    chosen_ = choose_leaders(overview_.survey().claims(), layout().focus, chosen_);
  }
  chosen_.resize(std::min(chosen_.size(), stage::kSymbolsShownMax - layout().pinned.size()));
  pinned_.clear();
  for (const std::string& symbol : layout().pinned) {
    const std::vector<PaneChoice> choices = choose_named(table, market_.infos(), table.names_for({symbol}));
    pinned_.push_back(choices.empty() ? std::nullopt : std::optional(choices.front()));
  }
  zoom_choices_ = choose_named(table, market_.infos(), {zoomed_});
  std::vector<PaneChoice> followed = chosen_;
  const auto add = [&](const PaneChoice& choice) {
    if (std::ranges::none_of(followed, [&](const auto& other) { return other.continues(choice); }))
      followed.push_back(choice);
  };
  std::ranges::for_each(zoom_choices_, add);
  for (const std::optional<PaneChoice>& choice : pinned_) {
    if (choice) add(*choice);
  }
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
  if (now - surveyed_at_ >= (chosen_.empty() ? kSecond / 10 : kSecond)) {
    survey(now);
    market_.read_tracks();
  }
  // A live wall always watches, since its layout can change.
  const bool has_alerts = layout().has_alert_rules || layout().has(stage::View::kAlerts);
  if (is_live_ || has_alerts)
    overview_.alerts().watch(market_.infos(), market_.sources(), layout(), is_live_ && has_alerts, now);
  std::vector<SymbolTrack*> heated;
  for (const PaneChoice& choice : heated_) {
    if (SymbolTrack* track = track_of(choice); track != nullptr && is_live_) heated.push_back(track);
  }
  lens_.step(heated, now);
}

void Board::survey(Nanos now) {
  surveyed_at_ = now;
  market_.read_table();
  std::vector<std::string> holders;
  holders.reserve(chosen_.size());
  for (const PaneChoice& choice : chosen_) holders.push_back(choice.symbol);
  overview_.take_survey(layout(), holders);
  choose();
}

void Board::catch_up(Nanos now) {
  market_.note_refusals(now);
  if (market_.take_news()) {
    overview_.alerts().start_over();
    reconsider();
  }
  if (std::exchange(reconsiders_, false)) survey(now);
  market_.read_tracks();
}

const Layout& Board::layout() const {
  if (layout_) return *layout_;
  const stage::Sheet& sheet = scene().sheet;
  if (wanted_.size() > 1) return *preset_named(is_named() ? "grid" : "watch");
  if (sheet.width < sheet.type.width(kFloorLettersMin)) return *preset_named(sheet.across.pitch == 0 ? "focus" : "far");
  const bool is_roomy =
      sheet.width >= sheet.type.width(kDeskLettersMin) && sheet.height >= kDeskLinesMin * sheet.type.line();
  return *preset_named(is_roomy && sheet.width != 0 && wanted_.empty() ? "desk" : "floor");
}

SymbolTrack* Board::track_of(const PaneChoice& choice) const {
  const auto follows = [&](const auto& track) { return track->choice().continues(choice); };
  const auto found = std::ranges::find_if(market_.tracks(), follows);
  return found == market_.tracks().end() ? nullptr : found->get();
}

Occasion Board::place_symbols() {
  const auto has_auction = [&](u32 scope) {
    return !overview_.survey().listed(scope * stage::kListKinds + stage::kImbalanced).empty();
  };
  Occasion occasion{.named = is_named(), .has_auction = {has_auction(0), has_auction(1)}, .bottom = foot_.top};
  placed_.clear();
  for (const std::optional<PaneChoice>& choice : std::span(pinned_).first(is_zoomed() ? 0 : pinned_.size())) {
    occasion.pinned.emplace_back(choice ? std::optional(placed_.size()) : std::nullopt);
    if (choice) placed_.push_back(*choice);
  }
  const std::vector<PaneChoice>& chosen = is_zoomed() ? zoom_choices_ : chosen_;
  occasion.first_chosen = static_cast<u32>(placed_.size());
  occasion.chosen = static_cast<u32>(chosen.size());
  placed_.insert(placed_.end(), chosen.begin(), chosen.end());
  return occasion;
}

void Board::arrange(stage::Scene& scene, const Occasion& occasion) {
  const Layout& in_use = is_zoomed() ? *preset_named("focus") : layout();
  layout_name_ = in_use.name;
  arrange_strip(scene);
  const u32 left_out = placed_.empty() ? 0 : arrange_panes(in_use, occasion, scene);
  if (std::exchange(logged_left_out_, left_out) < left_out) {
    log_warning("{} of the layout's panes are too small for the type, and left out", left_out);
  }
  if (scene.pane_count == 0 && !placed_.empty())
    scene.message = label_of(left_out > 0 ? "type too large" : "no venue quotes the chosen symbols");
  stage::allot_work(scene);

  std::set<u32> places;
  std::vector<std::string> heated;
  heated_.clear();
  for (const stage::Pane& pane : std::span(scene.panes).first(scene.pane_count)) {
    if (shows_one_symbol(pane.view)) places.insert(pane.symbol);
    if (pane.view == stage::View::kHeatmap) heated.push_back(heated_.emplace_back(placed_[pane.symbol]).symbol);
  }
  if (std::ranges::count(heated, lens_.view().symbol) == 0) lens_.reset();
  if (scene.pane_count != 0) market_.watch_closely(std::move(heated));
  scene.symbol_count = places.empty() ? 0 : *places.rbegin() + 1;
  shown_.clear();
  for (const u32 place : places) shown_.push_back(placed_[place].symbol);
  if (!is_zoomed()) unzoomed_ = shown_;
}

void Board::caption_strip(stage::Scene& scene, const Remarks& remarks, const Moment& moment) {
  const VenueInfos infos = market_.infos();
  caption_market(infos, moment, scene);
  for (const ShownVenue& venue : infos) {
    const Pace pace{rates_.measure(venue, moment.now), remarks.latency_ms[scene.venue_count]};
    scene.venues[scene.venue_count++] =
        caption_venue(venue, pace, venue.origin == Origin::kReplay || scene.strip.clock.length == 0, moment);
  }
  caption_books(infos, moment, scene);
  if (!remarks.still && !remarks.paused) {
    scene.strip.pace = label_of(remarks.pace);
    if (const std::optional<double> slowest = std::ranges::max(remarks.latency_ms)) {
      scene.strip.short_pace = label_of(fmt::format("{:.0f} ms", std::ceil(*slowest)));
    }
  }
  caption_unreached(remarks.unreached, scene);
}

const stage::Scene& Board::compose(const stage::Sheet& sheet, const Remarks& remarks, stage::FrameMemory frame,
                                   Nanos now) {
  stage::Compose& composed = *composed_;
  const Layout* before = &layout();
  stage::Scene& scene = composed.scene = {.sheet = sheet};
  if (&layout() != before) reconsider();
  const bool is_fresh_look = remarks.still || remarks.is_last || reconsiders_;
  catch_up(now);
  market_.take_skipped_samples(now);

  const VenueInfos infos = market_.infos();
  const Moment moment{market_.ages(), now, remarks.still, remarks.paused};
  caption_strip(scene, remarks, moment);
  foot_ = {0, sheet.height - (remarks.has_foot ? sheet.type.line() + sheet.padding() : 0), sheet.width, sheet.height};
  const Occasion occasion = place_symbols();
  if (placed_.empty() && scene.message.length == 0) {
    const char* unchosen =
        overview_.survey().reply().has_test_books ? "no books but those of test issues" : "no books yet";
    scene.message.add(wanted_.empty() && !is_zoomed() ? unchosen : "no venue quotes the chosen symbols");
  }
  arrange(scene, occasion);
  overview_.prepare(scene, remarks.still, now);

  bool has_lens = false;
  for (u32 place = 0; place < scene.symbol_count; ++place) {
    SymbolTrack& track = *track_of(placed_[place]);
    track.publish_tape(now, is_fresh_look);
    scene.symbols[place] = caption_symbol(track, infos, moment);
    const bool has_heatmap = std::ranges::count(heated_, placed_[place]) != 0;
    const MarketTable::Row* row = market_.table().find(track.choice().symbol);
    composed.symbols[place] = track.shown(row == nullptr ? stage::Instrument{} : row->instrument, infos, has_heatmap);
    if (has_heatmap && placed_[place].symbol == lens_.view().symbol && !std::exchange(has_lens, true))
      lens_.apply(track, scene.symbols[place], composed.symbols[place], now);
  }
  composed.frame = frame;
  composed.sources = market_.sources();
  stager_.send(stage::CommandKind::kCompose, composed, 0, composed.symbols.data() + scene.symbol_count);
  stager_.flush();
  return scene;
}

// A ladder is read from the picture. A heatmap's books are as they are now, and so are their states.
Board::Readout Board::probe(u32 pane, int x, int y) {
  const u32 place = scene().panes[pane].symbol;
  const stage::SymbolCaption& caption = scene().symbols[place];
  Readout readout{.venues = caption.venues, .suspect = caption.suspect};
  stage::Probe probe{pane, x, y};
  if (scene().panes[pane].view == stage::View::kHeatmap) {
    const SymbolTrack* track =
        market_.is_read() && market_.infos().size() == scene().venue_count ? track_of(placed_[place]) : nullptr;
    if (track != nullptr) track->name_books(market_.infos(), probe);
    readout.suspect = readout.venues & ~probe.venues;
  }
  stager_.send(stage::CommandKind::kProbe, probe);
  stager_.finish();
  readout.reading = stager_.replies().reading;
  return readout;
}

void Board::look(const HeatLens::View& view) {
  const auto choice = std::ranges::find(heated_, view.symbol, &PaneChoice::symbol);
  if (SymbolTrack* track = choice == heated_.end() ? nullptr : track_of(*choice)) lens_.look(view, *track);
}

std::optional<stage::FrameShape> Board::stage() {
  const stage::FrameShape shape = stager_.stage();
  return market_.has_new_refusals() ? std::nullopt : std::optional(shape);
}

}  // namespace depthwall
