#include "wall/layout/overlay.hpp"

#include "kernels/stage/palette.hpp"
#include "wall/layout/readout.hpp"
#include "wall/layout/seek_bar.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kOverlayPrimitives = 1024;
constexpr u32 kCardLetters = 38;

struct Line {
  std::string strong;
  std::string quiet;
};

std::vector<Line> help_lines(bool is_replay) {
  std::vector<Line> lines{{"/", "Search for a symbol"},
                          {"Click", "Open a symbol; or 1 to 8"},
                          {"0", "Back to all panes"},
                          {"Wheel", "Zoom time; Shift: price"},
                          {"Drag", "Go back in a heatmap"},
                          {"N", "Back to now"},
                          {"L", "Next layout"},
                          {"Space", "Pause or resume"}};
  if (is_replay)
    lines.insert(lines.end(), {{"<- ->", "Step a second"}, {"[ ]", "Skip a minute"}, {"- +", "Slower, faster"}});
  lines.insert(lines.end(), {{"?", "Show or hide this help"}, {"Esc", "Back out"}, {"Ctrl+Q", "Close"}});
  return lines;
}

std::vector<Line> search_lines(const Keyboard::Search& search) {
  std::vector<Line> lines{{"/ " + search.typed + "_", ""}};
  for (const std::string& match : search.matches) lines.push_back({"  " + match, lines.size() == 1 ? "Enter" : ""});
  if (search.matches.empty()) lines.push_back({"", search.typed.empty() ? "  Type a symbol" : "  No such symbol"});
  return lines;
}

// It stands on the first panel, and so clear of every bezel.
void draw_card(Pen& pen, const std::vector<Line>& lines, u32 strong_letters) {
  const Sheet& sheet = pen.sheet;
  const int width = sheet.across.pitch == 0 ? sheet.width : sheet.across.pitch - sheet.across.gap;
  const int height = sheet.down.pitch == 0 ? sheet.height : sheet.down.pitch - sheet.down.gap;
  const Type type{std::min({2 * sheet.type.advance, width / static_cast<int>(kCardLetters + 2),
                            height / (3 * static_cast<int>(std::max<std::size_t>(lines.size(), 7)) + 5)})};
  const int left = (width - type.width(kCardLetters)) / 2;
  int top = height / 6;
  const Box card{left, top, width - left, top + (static_cast<int>(lines.size()) + 1) * type.line()};
  pen.rectangle(card, kQuietInk);
  pen.rectangle(card.inset(2 * sheet.hairline()), kGround);
  top += type.line() / 2;
  for (const auto& [strong, quiet] : lines) {
    pen.text(label_of(strong), left + type.advance, top, type, kInk);
    pen.text(label_of(quiet), left + type.width(1 + (strong.empty() ? 0 : strong_letters)), top, type, kQuietInk);
    top += type.line();
  }
}

// It covers the venues, whose states and rates may no longer be true. The mode and the stopped clock stay in view.
void draw_pause(Pen& pen, const Scene& scene, Nanos paused_for) {
  const Strip& strip = scene.strip;
  const Type type = scene.sheet.type;
  Box banner = strip.box;
  if (strip.heading.height() >= 2 * type.line()) {
    banner.left = strip.heading.left + type.width(std::max<u32>(strip.mode.length, 9) + 1);
    banner.right = strip.heading.right - type.enlarged(5).width(12);
  } else if (scene.venue_count > 0) {
    banner.top = strip.heading.bottom;
  }
  const Label words = label_of("PAUSED " + format_age({paused_for}) + "  Space resumes");
  const Type large = type.enlarged(8);
  pen.rectangle(banner, kWarning);
  pen.centre(words, banner,
             large.width(words.length) <= banner.width() && large.line() <= banner.height() ? large : type, kGround);
}

// A step is over within a frame or two, and a veil would only flash.
void draw_seeking(Pen& pen, const Board& board, Nanos target, bool has_words) {
  if (std::abs(target - board.scene().venues[0].time) <= 2 * kSecond) return;
  const Label words = has_words ? Label().add("SEEKING ").add_time(target, true) : Label();
  const Box panes{0, board.scene().strip.box.bottom, pen.sheet.width, board.foot().top};
  pen.rectangle(panes, with_alpha(kGround, 0xC0));
  pen.centre(words, panes, pen.sheet.type.enlarged(8), kWarning);
}

}  // namespace

Overlay draw_overlay(const Keyboard& keyboard, Pointer& pointer, const Board& board, Nanos now) {
  const Scene& scene = board.scene();
  std::array<Primitive, kOverlayPrimitives> primitives;  // NOLINT(cppcoreguidelines-pro-type-member-init): seldom used.
  Pen pen(primitives.data(), kOverlayPrimitives, scene.sheet, scene.sheet.whole());
  const bool has_card = keyboard.shows_help() || keyboard.search();
  if (const std::optional<Nanos>& since = keyboard.paused_at()) draw_pause(pen, scene, now - *since);
  const Playback* playback = keyboard.playback();
  const Playback::Position position = playback == nullptr ? Playback::Position() : playback->position();
  if (position.is_seeking) draw_seeking(pen, board, position.now, !has_card);
  if (board.foot().height() != 0) draw_seek_bar(pen, board.foot(), position, pointer.sought());
  if (const std::optional<Pointer::Hover> hover = has_card || position.is_seeking ? std::nullopt : pointer.hover())
    draw_hover(pen, scene, *hover);
  if (keyboard.shows_help()) draw_card(pen, help_lines(playback != nullptr), 9);
  if (const std::optional<Keyboard::Search>& search = keyboard.search()) draw_card(pen, search_lines(*search), 26);
  Overlay overlay{{primitives.begin(), primitives.begin() + pen.tally().shapes}, pen.tally().shapes};
  overlay.primitives.insert(overlay.primitives.end(), primitives.rbegin(), primitives.rbegin() + pen.tally().glyphs);
  return overlay;
}

}  // namespace depthwall
