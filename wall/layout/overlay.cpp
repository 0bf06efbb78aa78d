#include "wall/layout/overlay.hpp"

#include "kernels/stage/palette.hpp"
#include "kernels/stage/pen.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kOverlayPrimitives = 512;
constexpr u32 kCardLetters = 34;

struct Line {
  std::string strong;
  std::string quiet;
};

std::vector<Line> help_lines() {
  return {{"/", "Search for a symbol"},   {"1 to 8", "Zoom to that symbol"}, {"0", "Back to all panes"},
          {"L", "Next layout"},           {"Space", "Pause or resume"},      {"?", "Show or hide this help"},
          {"Esc", "Back out, then close"}};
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
  const Type type{std::min({2 * sheet.type.advance, width / static_cast<int>(kCardLetters + 2), height / 26})};
  const int left = (width - type.width(kCardLetters)) / 2;
  int top = height / 5;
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

}  // namespace

Overlay draw_overlay(const Keyboard& keyboard, const Scene& scene, Nanos now) {
  if (!keyboard.paused_at() && !keyboard.shows_help() && !keyboard.search()) return {};
  std::array<Primitive, kOverlayPrimitives> primitives{};
  Pen pen(primitives.data(), kOverlayPrimitives, scene.sheet, scene.sheet.whole());
  if (const std::optional<Nanos>& since = keyboard.paused_at()) draw_pause(pen, scene, now - *since);
  if (keyboard.shows_help()) draw_card(pen, help_lines(), 9);
  if (const std::optional<Keyboard::Search>& search = keyboard.search()) draw_card(pen, search_lines(*search), 26);
  Overlay overlay{{primitives.begin(), primitives.begin() + pen.tally().shapes}, pen.tally().shapes};
  overlay.primitives.insert(overlay.primitives.end(), primitives.rbegin(), primitives.rbegin() + pen.tally().glyphs);
  return overlay;
}

}  // namespace depthwall
