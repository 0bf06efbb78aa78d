#include "wall/past/heat_lens.hpp"

namespace depthwall {
namespace {

using stage::kHeatColumns;

constexpr Nanos kFillEvery = 250 * kMillisecond;

}  // namespace

void HeatLens::look(View view, SymbolTrack& track) {
  const Nanos interval = track.interval();
  const Nanos now = (track.newest() + 1) * interval;
  if (view.span != 0) view.span = std::clamp(view.span, kColumnsMin * interval, kSpanMax);
  if (view.end != 0) {
    const Nanos earliest = archive_.has_files() ? std::max<Nanos>(now - kDay, 0) : track.oldest() * interval;
    view.end = std::max(view.end, earliest + kColumnsMin * interval);
  }
  if (view.end > now - interval) view.end = 0;
  view.reach = std::clamp<Price>(view.reach, 0, kPriceMax / 2);
  view.centre = std::clamp(view.centre, -kPriceMax, kPriceMax);
  view_ = std::move(view);
}

void HeatLens::step(std::span<SymbolTrack* const> heated, Nanos now) {
  if (archive_.step(now)) fill_at_ = 0;
  if (!archive_.has_files() || (awaits_files_ && !view_.symbol.empty())) return;
  for (SymbolTrack* track : heated) {
    const std::optional<i64> first = track->unfilled_before();
    if (!first) continue;
    if (const stage::HeatHistory* earlier = archive_.find(track->question_of(track->interval(), *first)))
      track->fill_from_files(*earlier);
    return;
  }
}

// What the wall saw goes before what files hold.
void HeatLens::fill(SymbolTrack& track, const Window& window) {
  stage::HeatHistory& history = *history_;
  history.interval = track.interval() * window.factor;
  history.newest = window.newest;
  history.ring = {};
  awaits_files_ = false;
  const HeatDay& day = track.day_until((window.newest + 1) * window.factor);
  for (i64 number = window.newest; number > std::max<i64>(window.newest - window.columns, -1); --number) {
    const i64 first = number * window.factor;
    stage::HeatColumn& column = history.at(number);
    column = day.joined(first, std::min(window.factor, track.newest() + 1 - first));
    if (was_seen(column) || column.state != State::kLive || !archive_.has_files()) continue;
    const i64 last_of_block = number / kHeatColumns * kHeatColumns + kHeatColumns - 1;
    const stage::HeatHistory* block = archive_.find(track.question_of(history.interval, last_of_block));
    awaits_files_ |= block == nullptr;
    // Files may reach further than a replay has.
    const bool is_over = first + window.factor <= track.newest();
    if (block != nullptr && is_over && block->holds(number) && was_seen(block->at(number))) column = block->at(number);
  }
  stager_.send(stage::CommandKind::kAdoptHeat, history, stage::kLensTrack);
}

void HeatLens::apply(SymbolTrack& track, stage::SymbolCaption& caption, stage::ShownSymbol& shown, Nanos now) {
  if (track.choice().symbol != view_.symbol || track.newest() == 0) return;
  const Nanos span = view_.span != 0 ? view_.span : kHeatColumns * track.interval();
  Window window{track.era(), 1};
  while (span / (window.factor * track.interval()) > kHeatColumns) window.factor *= 2;
  const Nanos interval = window.factor * track.interval();
  const bool is_past = view_.end != 0 && view_.end <= track.newest() * track.interval();
  window.newest = is_past ? (view_.end - 1) / interval : track.newest() / window.factor;
  window.columns = std::max(static_cast<u32>(span / interval), kColumnsMin);
  caption.lens = {view_.span == 0 ? 0 : window.columns, is_past, false, view_.reach, view_.centre};
  if (!is_past && window.factor == 1) return;
  if (std::exchange(filled_, window) != window || now >= fill_at_) {
    fill(track, window);
    fill_at_ = now + kFillEvery;
  }
  caption.lens.is_loading = awaits_files_;
  shown.heat_track = stage::kLensTrack;
}

}  // namespace depthwall
