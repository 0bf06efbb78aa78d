#include "wall/overlay.hpp"

#include "kernels/stage/layout.hpp"
#include "kernels/stage/palette.hpp"
#include "wall/scene_text.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kOverlayMarks = 512;

struct Line {
  std::string strong;
  std::string quiet;
};

std::vector<Line> help_lines() {
  return {{"/", "Search for a symbol"}, {"1 to 8", "Zoom to that pane"}, {"0", "Back to all panes"},
          {"Space", "Pause or resume"}, {"?", "Show or hide this help"}, {"Esc", "Back out, then close"}};
}

std::vector<Line> search_lines(const Desk::Search& search) {
  std::vector<Line> lines{{"/ " + search.typed + "_", ""}};
  for (const std::string& match : search.matches) lines.push_back({"  " + match, lines.size() == 1 ? "Enter" : ""});
  if (search.matches.empty()) lines.push_back({"", search.typed.empty() ? "  Type a symbol" : "  No such symbol"});
  return lines;
}

void draw_card(Pen& pen, const Scene& scene, const std::vector<Line>& lines, std::size_t strong_letters) {
  const float unit = strip_unit(scene);
  const float size = 40 * unit;
  const float top = 0.25F * scene.height;
  const Box card{scene.width / 2 - 420 * unit, top, scene.width / 2 + 420 * unit,
                 top + (60 * static_cast<float>(lines.size()) + 48) * unit};
  pen.rectangle({card.left - 2 * unit, card.top - 2 * unit, card.right + 2 * unit, card.bottom + 2 * unit}, kQuietInk);
  pen.rectangle(card, kGround);
  float middle = card.top + 54 * unit;
  for (const auto& [strong, quiet] : lines) {
    const float x = card.left + 40 * unit;
    const std::size_t indent = strong.empty() ? 0 : strong_letters;
    pen.text(label_of(strong), x, middle, size, kInk);
    pen.text(label_of(quiet), x + static_cast<float>(indent) * kAdvance * size, middle, size, kQuietInk);
    middle += 60 * unit;
  }
}

// It covers the venues, whose states and rates may no longer be true. The mode and the stopped clock stay in view.
void draw_pause(Pen& pen, const Scene& scene, Nanos paused_for) {
  const float unit = strip_unit(scene);
  const Box strip{270 * unit, 0, scene.width - 380 * unit, strip_box(scene).bottom};
  pen.rectangle(strip, kWarning);
  pen.text(label_of("PAUSED " + format_age({paused_for}) + "   Space resumes"), strip.left + strip.width() / 2,
           strip.middle(), 48 * unit, kGround, Align::kCentre);
}

}  // namespace

std::vector<Mark> draw_overlay(const Desk& desk, Size canvas, Nanos now) {
  if (!desk.paused_at() && !desk.shows_help() && !desk.search()) return {};
  const Scene scene{.width = static_cast<float>(canvas.width), .height = static_cast<float>(canvas.height)};
  std::vector<Mark> marks(kOverlayMarks);
  Pen pen(marks.data(), kOverlayMarks);
  if (const std::optional<Nanos>& since = desk.paused_at()) draw_pause(pen, scene, now - *since);
  if (desk.shows_help()) draw_card(pen, scene, help_lines(), 9);
  if (const std::optional<Desk::Search>& search = desk.search()) draw_card(pen, scene, search_lines(*search), 26);
  return marks;
}

}  // namespace depthwall
