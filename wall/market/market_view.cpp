#include "wall/market/market_view.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kReceiptsMax = 65536;  // Later ones join the last, and so count as older than they are.

}  // namespace

std::size_t MarketView::place_of(const VenueImage& image) const {
  return std::ranges::lower_bound(infos_, image.info.venue, {}, &VenueInfo::venue) - infos_.begin();
}

void MarketView::hear(std::size_t place) {
  heard_[place] = images_[place]->info;
  if (!mirrors_.fault_in(*images_[place]).empty()) heard_[place].state = State::kStale;
  const bool has_changed = place_venues(heard_, infos_);
  if (is_in_step_) keep_in_step(infos_);
  for (std::size_t each = 0; each < infos_.size(); ++each) sources_[each].shift = infos_[each].shift;
  if (has_changed || needs_table_) is_placed_anew_ = needs_tracks_ = has_news_ = true;
  if (needs_table_) return;  // The tracks' places are out of date.
  for (const auto& track : tracks_) {
    if (has_changed || track->awaits_day()) track->follow_day(infos_);
  }
}

void MarketView::on_snapshot(const VenueImage& image, Nanos now) {
  const std::size_t place = place_of(image);
  if (place == infos_.size() || infos_[place].venue != image.info.venue) {
    images_.insert(images_.begin() + static_cast<std::ptrdiff_t>(place), nullptr);
    heard_.insert(heard_.begin() + static_cast<std::ptrdiff_t>(place), image.info);
    infos_.insert(infos_.begin() + static_cast<std::ptrdiff_t>(place), {image.info});
    needs_table_ = true;
  }
  images_[place] = &image;
  for (std::size_t each = 0; each < images_.size(); ++each) sources_[each].mirror = mirrors_.mirror_of(*images_[each]);
  hear(place);
  if (!needs_table_) table_.load(place, image);
  ages_.on_snapshot(heard_[place], now);
  replaced_ |= 1U << place;
  needs_tracks_ = has_news_ = true;
}

void MarketView::note_receipt(std::size_t place, u64 messages, Nanos received_unix) {
  if (received_unix == 0 || messages == 0) return;
  if (receipts_.size() < kReceiptsMax) receipts_.push_back({received_unix, 0, static_cast<u32>(place)});
  receipts_.back().messages += messages;
}

void MarketView::on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) {
  const std::size_t place = place_of(image);
  const VenueInfo before = heard_[place];
  hear(place);
  const u64 messages = image.info.messages - std::min(image.info.messages, before.messages);
  note_receipt(place, messages, received_unix);
  ages_.on_update(heard_[place], changes.symbols, now);
  const std::span<const Trade> unseen = seen_trades_[image.info.venue].pass(image, changes.trades);
  if (needs_table_) return;
  table_.update(place, image, changes.symbols);
  // A standby's first trades come before the tracks have read its snapshot.
  if (has_place(replaced_, place)) {
    for (const auto& track : tracks_) {
      const auto found = image.by_name().find(track->choice().symbol);
      if (has_place(track->choice().venues, place) && found != image.by_name().end())
        track->add_trades(place, found->second->symbol, unseen);
    }
    return;
  }
  const bool is_prompt = messages <= kPromptMessagesMax;
  const bool watches = is_prompt || now >= watch_at_;
  if (watches) watch_at_ = now + kMillisecond;
  has_skipped_samples_ |= !watches;
  for (const auto& track : tracks_) {
    needs_tracks_ |= !track->update(place, changes.symbols, unseen);
    if (is_in_step_ || replaced_ != 0 || is_placed_anew_ || !has_place(track->choice().venues, place)) continue;
    const bool lazily = !watches || std::ranges::count(close_watch_, track->choice().symbol) == 0;
    track->record(infos_, is_prompt, lazily);
  }
  stager_.flush();
}

void MarketView::take_skipped_samples(Nanos now) {
  if (now < watch_at_ || is_in_step_ || needs_images() || !std::exchange(has_skipped_samples_, false)) return;
  watch_at_ = now + kMillisecond;
  for (const auto& track : tracks_) {
    if (std::ranges::count(close_watch_, track->choice().symbol) != 0) track->record(infos_, true);
  }
}

void MarketView::note_refusals(Nanos now) {
  const u32 refusals = handoff::acquire(stager_.replies().refusals);
  if (std::exchange(refusals_, refusals) == refusals) return;
  for (const VenueImage* image : images_) {
    if (!mirrors_.fault_in(*image).empty()) on_update(*image, {}, 0, now);
  }
}

void MarketView::follow(std::vector<PaneChoice> choices, Nanos heat_span) {
  needs_tracks_ |= choices != choices_ || heat_span != heat_span_;
  choices_ = std::move(choices);
  heat_span_ = heat_span;
}

void MarketView::watch_closely(std::vector<std::string> symbols) {
  has_heatmap_ = !symbols.empty();
  if (symbols == close_watch_) return;
  close_watch_ = std::move(symbols);
  if (!is_in_step_) record();  // A new heatmap's trades may be waiting for the next column.
}

// In an order that does not change with their ranks, so that sources are seldom asked anew.
void MarketView::want_bars(std::vector<std::string> symbols) {
  with_bars_ = std::move(symbols);
  std::ranges::sort(with_bars_);
}

void MarketView::record(bool was_watching) {
  if (needs_images()) return;
  for (const auto& track : tracks_) track->record(infos_, was_watching);
  stager_.flush();
}

void MarketView::forget_past() {
  seen_trades_.clear();
  for (const auto& track : tracks_) track->forget_past();
}

void MarketView::skip_unrecorded_trades() {
  for (const auto& track : tracks_) track->skip_unrecorded_trades();
}

void MarketView::adopt(const std::string& symbol, const SymbolTrack::Past& past) {
  if (adopted_.size() > 4 * stage::kSymbolsShownMax) adopted_.clear();
  adopted_[symbol] = past;
  needs_tracks_ = true;
}

void MarketView::backfill(const PaneChoice& choice, const stage::HeatHistory& earlier) {
  for (const auto& track : tracks_) {
    if (track->choice() == choice) track->backfill(earlier);
  }
}

void MarketView::read_table() {
  for (std::size_t place = 0; needs_table_ && place < images_.size(); ++place) table_.load(place, *images_[place]);
  has_new_places_ |= std::exchange(needs_table_, false);
}

void MarketView::read_tracks() {
  if (!std::exchange(needs_tracks_, false)) return;
  const bool has_new_places = std::exchange(has_new_places_, false);
  std::vector<std::unique_ptr<SymbolTrack>> old = std::exchange(tracks_, {});
  u32 numbers_in_use = 0;
  for (const PaneChoice& choice : choices_) {
    const auto same = std::ranges::find_if(old, [&](const auto& track) {
      return track && (has_new_places ? track->choice().symbol == choice.symbol : track->choice().continues(choice));
    });
    tracks_.push_back(same == old.end() ? nullptr : std::move(*same));
    if (tracks_.back()) numbers_in_use |= 1U << tracks_.back()->number();
  }
  for (std::size_t at = 0; at < choices_.size(); ++at) {
    const PaneChoice& choice = choices_[at];
    if (!tracks_[at])
      tracks_[at] = std::make_unique<SymbolTrack>(stager_, mirrors_, std::countr_one(numbers_in_use), heat_span_);
    SymbolTrack& track = *tracks_[at];
    numbers_in_use |= 1U << track.number();
    track.load(choice, images_, sources_);
    track.set_span(heat_span_);
    const auto past = adopted_.extract(choice.symbol);
    if (past) track.adopt(past.mapped());
    track.follow_day(infos_);
    if (!is_in_step_) track.record(infos_, replaced_ == 0 && !past);
  }
  replaced_ = 0;
  is_placed_anew_ = false;
}

// The kernel takes a moment over each frame, so they may not come too thick. The lists and the map are ranked only once
// a second, so their figures need not come with every frame.
Interest MarketView::interest() const {
  Interest interest{
      .all_depth = false, .pause = std::ssize(infos_) * 30 * kMicrosecond, .figures_pause = 100 * kMillisecond};
  for (const PaneChoice& choice : choices_) interest.symbols.push_back(choice.symbol);
  if (has_heatmap_) interest.wide = interest.symbols;
  interest.symbols.insert(interest.symbols.end(), with_bars_.begin(), with_bars_.end());
  return interest;
}

bool MarketView::has_depth() const {
  return !needs_images() && std::ranges::all_of(tracks_, [&](const auto& track) { return track->has_depth(infos_); });
}

}  // namespace depthwall
