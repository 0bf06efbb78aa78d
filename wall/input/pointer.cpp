#include "wall/input/pointer.hpp"

#include <cmath>

#include "wall/layout/seek_bar.hpp"

namespace depthwall {
namespace {

using stage::View;

constexpr double kZoomToANotch = 1.25;

std::optional<u32> pane_at(const stage::Scene& scene, Pointer::Place place) {
  for (u32 number = 0; number < scene.pane_count; ++number) {
    if (scene.panes[number].box.holds(place.x, place.y)) return number;
  }
  return {};
}

i64 scaled(i64 length, double by) { return std::llround(static_cast<double>(length) * by); }

}  // namespace

std::optional<Pointer::Grip> Pointer::grip_at(Place place) {
  const stage::Scene& scene = board_.scene();
  const std::optional<u32> number = pane_at(scene, place);
  if (!number || scene.panes[*number].view != View::kHeatmap) return {};
  const stage::Pane& pane = scene.panes[*number];
  const std::string& symbol = board_.symbol_in(pane);
  Grip grip{board_.lens().view().symbol == symbol ? board_.lens().view() : HeatLens::View{symbol}};
  grip.span = grip.view.span != 0 ? grip.view.span : board_.history();
  grip.end = grip.view.end != 0 ? grip.view.end : scene.symbols[pane.symbol].time;
  const stage::Reading reading = board_.probe(*number, place.x, place.y).reading;
  grip.plot = reading.has_plot ? reading.plot : stage::Plot{.box = pane.box};
  return grip;
}

bool Pointer::is_on_bar(Place place) const { return playback_ != nullptr && board_.foot().holds(place.x, place.y); }

std::optional<Nanos> Pointer::sought() const {
  if (!place_ || !(press_ ? press_->is_on_bar : is_on_bar(*place_))) return {};
  return instant_on_bar(board_.scene().sheet, board_.foot(), playback_->position(), place_->x);
}

// Prices scroll only once they have been zoomed, since until then they fit what is in view.
void Pointer::drag(const Press& press, Place place) {
  if (!press.grip) return;
  const auto& [held, span, end, plot] = *press.grip;
  HeatLens::View view = held;
  if (place.x != press.place.x)
    view.end = std::max<Nanos>(end - scaled(span, 1.0 * (place.x - press.place.x) / plot.box.width()), 1);
  const int down = place.y - press.place.y;
  if (view.reach != 0 && plot.high != plot.low && std::abs(down) > board_.scene().sheet.type.line())
    view.centre = (plot.low + plot.high) / 2 + scaled(plot.high - plot.low, 1.0 * down / plot.box.height());
  board_.look(view);
  keyboard_.thaw();
}

// About the pointer, except that a heatmap of the present stays one, and prices that follow the market go on doing so.
void Pointer::turn_wheel(Place place, double notches, bool zooms_price) {
  const std::optional<Grip> grip = grip_at(place);
  if (!grip) return;
  const auto& [held, span, end, plot] = *grip;
  HeatLens::View view = held;
  const double by = std::pow(kZoomToANotch, -std::clamp(notches, -20.0, 20.0));
  if (zooms_price || (plot.price_labels_left > 0 && place.x >= plot.price_labels_left)) {
    if (plot.high == plot.low) return;
    const Price least = 2 * stage::tick_near(plot.far_end());
    view.reach = std::max(scaled(view.reach != 0 ? view.reach : (plot.high - plot.low) / 2, by), least);
  } else {
    view.span = std::clamp(scaled(span, by), board_.history() * HeatLens::kColumnsMin / stage::kHeatColumns,
                           HeatLens::kSpanMax);
    const double from_right = std::clamp(1.0 * (plot.box.right - place.x) / plot.box.width(), 0.0, 1.0);
    if (view.end != 0) view.end = std::max<Nanos>(end + scaled(view.span - span, from_right), 1);
  }
  board_.look(view);
  keyboard_.thaw();
}

void Pointer::click(Place place) {
  const std::optional<u32> number = pane_at(board_.scene(), place);
  if (!number) return;
  const stage::Pane& pane = board_.scene().panes[*number];
  if (shows_one_symbol(pane.view)) {
    if (!board_.is_zoomed()) keyboard_.open(board_.symbol_in(pane));
  } else if (const std::optional<Hover> under = hover(); under && under->pick) {
    keyboard_.open(under->pick->symbol);
  }
}

void Pointer::take(const InputEvent& event) {
  using Kind = InputEvent::Kind;
  const Place place{event.x, event.y};
  place_ = event.kind == Kind::kLeave ? std::nullopt : std::optional(place);
  if (event.kind == Kind::kWheel && !press_) turn_wheel(place, event.notches, event.is_modified);
  if (event.kind == Kind::kPress) press_ = {place, grip_at(place), is_on_bar(place)};
  if (!press_) return;
  if (event.kind == Kind::kMove) {
    press_->has_moved |=
        std::hypot(place.x - press_->place.x, place.y - press_->place.y) > board_.scene().sheet.padding();
    if (press_->has_moved) drag(*press_, place);
    return;
  }
  if (event.kind != Kind::kRelease) return;
  const bool is_click = !press_->has_moved && !press_->is_on_bar;
  if (const std::optional<Nanos> instant = sought()) keyboard_.seek(*instant);
  press_.reset();
  if (is_click) click(place);
}

// The lists move on behind a frozen picture, so its rows cannot be told.
std::optional<Pointer::Hover> Pointer::hover() {
  const std::optional<u32> number = place_ ? pane_at(board_.scene(), *place_) : std::nullopt;
  if (!place_ || !number || (press_ && press_->has_moved)) return {};
  Hover hover{*place_, *number};
  if (shows_one_symbol(board_.scene().panes[*number].view)) {
    hover.readout = board_.probe(*number, place_->x, place_->y);
  } else if (!keyboard_.paused_at()) {
    hover.pick = board_.overview().pick(board_.scene(), *number, place_->x, place_->y);
  }
  return hover;
}

}  // namespace depthwall
