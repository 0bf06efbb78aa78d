#include "wall/layout/seek_bar.hpp"

#include <fmt/core.h>

#include "wall/layout/scene_text.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kStateLetters = 13;

bool crosses_midnight(const Playback::Position& position) {
  return is_dated(position.first) && new_york_day(position.first) != new_york_day(position.last);
}

Label time_label(const Playback::Position& position, Nanos instant) {
  Label label;
  if (crosses_midnight(position)) label.add_day(new_york_day(instant)).add(' ');
  return label.add_time(instant, true);
}

int time_width(const Sheet& sheet, const Playback::Position& position) {
  return sheet.type.width(crosses_midnight(position) ? 17 : 10);
}

Box track_in(const Sheet& sheet, const Box& bar, const Playback::Position& position) {
  const int middle = (bar.top + bar.bottom) / 2;
  return {bar.left + sheet.type.width(kStateLetters) + time_width(sheet, position), middle - 2 * sheet.hairline(),
          bar.right - time_width(sheet, position), middle + 2 * sheet.hairline()};
}

std::string state_of(const Playback::Position& position) {
  if (position.is_seeking) return "SEEKING";
  const std::string speed = position.speed == 0 ? "max" : fmt::format("{:g}x", position.speed);
  return (position.is_paused ? "PAUSED " : "PLAY ") + speed;
}

}  // namespace

std::optional<Nanos> instant_on_bar(const Sheet& sheet, const Box& bar, const Playback::Position& position, int x) {
  const Box track = track_in(sheet, bar, position);
  if (position.last <= position.first || track.width() <= 0 || x < track.left - time_width(sheet, position)) return {};
  const double share = std::clamp(1.0 * (x - track.left) / track.width(), 0.0, 1.0);
  const Nanos instant =
      position.first + static_cast<Nanos>(share * static_cast<double>(position.last - position.first));
  return share == 1 ? position.last : std::max(instant / kSecond * kSecond, position.first);
}

void draw_seek_bar(Pen& pen, const Box& bar, const Playback::Position& position, std::optional<Nanos> sought) {
  const Type type = pen.sheet.type;
  const int top = bar.top + (bar.height() - type.line()) / 2;
  const Box track = track_in(pen.sheet, bar, position);
  pen.rectangle(bar, kHeaderGround);
  pen.text(label_of(state_of(position)), bar.left + type.advance, top, type,
           position.is_paused || position.is_seeking ? kWarning : kInk);
  pen.rectangle(track, with_alpha(kQuietInk, 0x50));
  if (position.last <= position.first || track.width() <= 0) return;
  const auto x_of = [&](Nanos instant) {
    return track.left +
           share_of(track.width(), std::max<Nanos>(instant - position.first, 0), position.last - position.first);
  };
  pen.text_ending(time_label(position, position.first), track.left - type.advance, top, type, kQuietInk);
  pen.text(time_label(position, position.last), track.right + type.advance, top, type, kQuietInk);
  pen.rectangle({track.left, track.top, x_of(position.now), track.bottom}, kTrend);
  pen.dot(x_of(position.now), (track.top + track.bottom) / 2, type.line() / 3, kTrend);
  if (!sought) return;
  const Label label = time_label(position, *sought);
  const int width = type.width(label.length + 1);
  const int left = x_of(*sought) - width / 2;
  pen.rectangle({left, bar.top - type.line(), left + width, bar.top}, kTrend);
  pen.rectangle({x_of(*sought), bar.top, x_of(*sought) + pen.sheet.hairline(), bar.bottom}, kTrend);
  pen.text(label, left + type.advance / 2, bar.top - type.line(), type, kGround);
}

}  // namespace depthwall
