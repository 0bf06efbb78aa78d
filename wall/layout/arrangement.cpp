#include "wall/layout/arrangement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "wall/market/venue_states.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr u32 kPaneLettersMin = 13;
constexpr u32 kVenueLettersMax = 36;

// As many places for a venue as `area` holds, row by row.
std::vector<Box> places_in(const Sheet& sheet, const Box& area, int width, int height) {
  std::vector<Box> places;
  Span column = sheet.column_in(area);
  for (int top = 0; (top = column.take(height)) != kNoRoom;) {
    Span row = sheet.row_in(area);
    for (int left = 0; (left = row.take(width)) != kNoRoom;) {
      places.push_back({left, top, left + width - sheet.padding(), top + height});
    }
  }
  return places;
}

// The widest that hold every venue, or else the narrowest.
std::vector<Box> venue_places(const Scene& scene, const Box& area, u32 letters_min, int height) {
  for (u32 letters = std::max(kVenueLettersMax, letters_min);; --letters) {
    std::vector<Box> places = places_in(scene.sheet, area, scene.sheet.type.width(letters), height);
    if (places.size() >= scene.venue_count || letters == letters_min) return places;
  }
}

// An edge near a seam moves to it, so that fewer panes straddle a bezel. Less than `useless` holds no words.
int snapped(int edge, Seams seams, int extent, int useless, bool is_start) {
  if (seams.pitch == 0) return edge;
  const int seam = (edge + seams.pitch / 2) / seams.pitch * seams.pitch;
  const int reach = std::clamp(useless, seams.pitch / 8, seams.pitch / 3) + seams.gap;
  if (seam == 0 || seam >= extent || std::abs(edge - (seam - seams.gap / 2)) > reach) return edge;
  return is_start ? seam : seam - seams.gap;
}

Box part_of(const Sheet& sheet, const Box& area, const Box& cells, int columns, int rows) {
  const auto x = [&](int column, bool is_start) {
    const int edge = area.left + area.width() * column / columns;
    return column % columns == 0 ? edge : snapped(edge, sheet.across, sheet.width, sheet.type.width(8), is_start);
  };
  const auto y = [&](int row, bool is_start) {
    const int edge = area.top + area.height() * row / rows;
    return row % rows == 0 ? edge : snapped(edge, sheet.down, sheet.height, sheet.type.line(), is_start);
  };
  return {x(cells.left, true), y(cells.top, true), x(cells.right, false), y(cells.bottom, false)};
}

// In rows of boxes about twice as wide as tall.
std::vector<Box> divided(const Sheet& sheet, const Box& area, int count) {
  const double even = std::sqrt(1.8 * count * std::max(area.height(), 1) / std::max(area.width(), 1));
  const int rows = std::clamp(static_cast<int>(std::lround(even)), 1, count);
  std::vector<Box> boxes;
  for (int row = 0; row < rows; ++row) {
    const int columns = count * (row + 1) / rows - count * row / rows;
    for (int column = 0; column < columns; ++column) {
      boxes.push_back(part_of(sheet, area, {column, row, column + 1, row + 1}, columns, rows));
    }
  }
  return boxes;
}

class PanePlacer {
 public:
  explicit PanePlacer(Scene& scene) : scene_(scene), sheet_(scene.sheet) {}

  void place(View view, u32 symbol, const Box& box) {
    if (!is_legible(box) || scene_.pane_count == kPanesMax) {
      ++left_out;
      return;
    }
    scene_.panes[scene_.pane_count++] = {box.inset(sheet_.padding() / 2), view, static_cast<u8>(symbol)};
  }

  // With large type there are fewer, and the view beside each goes first.
  void repeat(const Layout::Pane& pane, u32 count, const Box& area) {
    std::vector<Box> boxes = divided(sheet_, area, static_cast<int>(count));
    while (boxes.size() > 1 && !std::ranges::all_of(boxes, [&](const Box& box) { return is_legible(box); })) {
      boxes = divided(sheet_, area, static_cast<int>(boxes.size()) - 1);
      ++left_out;
    }
    for (u32 i = 0; i < boxes.size(); ++i) {
      const Box main = part_of(sheet_, boxes[i], {0, 0, 13, 1}, 20, 1);
      const Box rest = part_of(sheet_, boxes[i], {13, 0, 20, 1}, 20, 1);
      place(pane.view, pane.symbol + i, pane.beside && is_legible(rest) ? main : boxes[i]);
      if (pane.beside) place(*pane.beside, pane.symbol + i, rest);
    }
  }

  u32 left_out = 0;

 private:
  [[nodiscard]] bool is_legible(const Box& box) const {
    return box.width() >= sheet_.type.width(kPaneLettersMin) && box.height() >= 3 * sheet_.type.line();
  }

  Scene& scene_;
  const Sheet& sheet_;
};

}  // namespace

void arrange_strip(Scene& scene) {
  const Sheet& sheet = scene.sheet;
  const Type type = sheet.type;
  const std::span venues = std::span(scene.venues).first(scene.venue_count);
  u32 name_letters = 0;
  for (const VenueCaption& venue : venues) name_letters = std::max<u32>(name_letters, venue.name.length);
  const u32 full_letters = std::max(name_letters + 19, 25U);
  const int margin = sheet.padding() / 2;

  // Beside the heading if they fit; else under it, with their details if there is height to spare.
  Box heading{sheet.padding(), margin, sheet.width - sheet.padding(), margin + type.enlarged(5).line() + type.line()};
  const Strip& strip = scene.strip;
  const int clock = type.enlarged(5).width(strip.clock.length) + type.width(strip.date.length + 1) +
                    (strip.trading_date.length == 0 ? 0 : type.width(strip.trading_date.length + 2));
  const int right = std::max(type.width(std::max<u32>(strip.pace.length, 25)), clock) + type.advance;
  const Box between{heading.left + type.width(std::max<u32>(scene.strip.mode.length, 9) + 2), heading.top,
                    heading.right - right, heading.bottom};
  std::vector<Box> places = venue_places(scene, between, full_letters, between.height());
  if (places.size() < venues.size() || between.width() <= 0) {
    heading.bottom = heading.top + type.line();
    const int lowest = std::max(sheet.height / 5, heading.bottom + type.line());
    Box below{heading.left, heading.bottom, heading.right, lowest};
    // One row of slightly narrower places leaves the panes more height than two rows do.
    const Box row{below.left, below.top, below.right, std::min(lowest, below.top + 2 * type.line())};
    places = venue_places(scene, row, name_letters + 19, 2 * type.line());
    if (places.size() < venues.size()) places = venue_places(scene, below, full_letters, 2 * type.line());
    if (places.size() < venues.size()) {
      below.bottom = heading.bottom + type.line();
      for (; below.bottom <= lowest; below.bottom += type.line()) {
        places = venue_places(scene, below, name_letters + 8, type.line());
        if (places.size() >= venues.size()) break;
      }
    }
  }

  std::vector<u32> order(venues.size());
  std::iota(order.begin(), order.end(), 0);
  if (places.size() < venues.size() && !places.empty()) {
    std::ranges::sort(order, {}, [&](u32 venue) { return std::pair(-urgency(venues[venue].tag.state), venue); });
    scene.strip.others = places.back();
    places.pop_back();
    scene.strip.others_tag = venues[order[places.size()]].tag;
    scene.strip.others_count = Label().add('+').add_number(venues.size() - places.size());
  }
  int bottom = std::max(heading.bottom, scene.strip.others.bottom);
  for (std::size_t i = 0; i < std::min(places.size(), venues.size()); ++i) {
    venues[order[i]].box = places[i];
    bottom = std::max(bottom, places[i].bottom);
  }
  scene.strip.heading = heading;
  scene.strip.box = {0, 0, sheet.width, bottom + margin};
}

u32 arrange_panes(const Layout& layout, const Occasion& occasion, Scene& scene) {
  const Sheet& sheet = scene.sheet;
  const Box area = Box{0, scene.strip.box.bottom, sheet.width, sheet.height}.inset(sheet.padding() / 2);
  u32 reach = 0;
  for (const Layout::Pane& pane : layout.panes) reach = std::max(reach, pane.symbol + pane.count);
  PanePlacer placer(scene);
  for (const Layout::Pane& pane : layout.panes) {
    const Box box = part_of(sheet, area, pane.cells, layout.columns, layout.rows);
    const View view = occasion.has_auction ? pane.view : pane.otherwise.value_or(pane.view);
    if (shows_one_symbol(view) && pane.symbol >= occasion.symbols) continue;
    if (!shows_one_symbol(pane.view)) {
      placer.place(view, 0, box);
      continue;
    }
    const u32 rest = occasion.symbols - pane.symbol;
    const bool takes_rest = occasion.named && pane.count > 1 && pane.symbol + pane.count == reach;
    placer.repeat(pane, takes_rest ? rest : std::min(pane.count, rest), box);
  }
  return placer.left_out;
}

}  // namespace depthwall
