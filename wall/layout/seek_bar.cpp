#include "wall/layout/seek_bar.hpp"

#include <fmt/core.h>

#include "wall/layout/scene_text.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kStateLetters = 13;
constexpr u32 kTimeLetters = 10;

Box track_in(const Sheet& sheet, const Box& bar) {
  const int middle = (bar.top + bar.bottom) / 2;
  return {bar.left + sheet.type.width(kStateLetters + kTimeLetters), middle - 2 * sheet.hairline(),
          bar.right - sheet.type.width(kTimeLetters), middle + 2 * sheet.hairline()};
}

std::string state_of(const Playback::Position& position) {
  if (position.is_seeking) return "SEEKING";
  const std::string speed = position.speed == 0 ? "max" : fmt::format("{:g}x", position.speed);
  return (position.is_paused ? "PAUSED " : "PLAY ") + speed;
}

}  // namespace

std::optional<Nanos> instant_on_bar(const Sheet& sheet, const Box& bar, const Playback::Position& position, int x) {
  const Box track = track_in(sheet, bar);
  if (position.last <= position.first || track.width() <= 0 || x < track.left - sheet.type.width(kTimeLetters))
    return {};
  const double share = std::clamp(1.0 * (x - track.left) / track.width(), 0.0, 1.0);
  const Nanos instant =
      position.first + static_cast<Nanos>(share * static_cast<double>(position.last - position.first));
  return share == 1 ? position.last : std::max(instant / kSecond * kSecond, position.first);
}

void draw_seek_bar(Pen& pen, const Box& bar, const Playback::Position& position, std::optional<Nanos> sought) {
  const Type type = pen.sheet.type;
  const int top = bar.top + (bar.height() - type.line()) / 2;
  const Box track = track_in(pen.sheet, bar);
  pen.rectangle(bar, kHeaderGround);
  pen.text(label_of(state_of(position)), bar.left + type.advance, top, type,
           position.is_paused || position.is_seeking ? kWarning : kInk);
  pen.rectangle(track, with_alpha(kQuietInk, 0x50));
  if (position.last <= position.first || track.width() <= 0) return;
  const auto x_of = [&](Nanos instant) {
    return track.left +
           share_of(track.width(), std::max<Nanos>(instant - position.first, 0), position.last - position.first);
  };
  pen.text_ending(Label().add_time(position.first, true), track.left - type.advance, top, type, kQuietInk);
  pen.text(Label().add_time(position.last, true), track.right + type.advance, top, type, kQuietInk);
  pen.rectangle({track.left, track.top, x_of(position.now), track.bottom}, kTrend);
  pen.dot(x_of(position.now), (track.top + track.bottom) / 2, type.line() / 3, kTrend);
  if (!sought) return;
  const int left = x_of(*sought) - type.width(9) / 2;
  pen.rectangle({left, bar.top - type.line(), left + type.width(9), bar.top}, kTrend);
  pen.rectangle({x_of(*sought), bar.top, x_of(*sought) + pen.sheet.hairline(), bar.bottom}, kTrend);
  pen.text(Label().add_time(*sought, true), left + type.advance / 2, bar.top - type.line(), type, kGround);
}

}  // namespace depthwall
