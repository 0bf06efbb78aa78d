#include "wall/layout/arrangement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "wall/layout/pane_growth.hpp"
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
// Where a panel is too small to share, every edge does.
int snapped(int edge, Seams seams, int extent, int useless, bool is_start) {
  if (seams.pitch == 0) return edge;
  const int seam = (edge + seams.pitch / 2) / seams.pitch * seams.pitch;
  const int reach = (useless > seams.pitch / 3 ? seams.pitch : std::max(useless, seams.pitch / 8)) + seams.gap;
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
    return row % rows == 0 ? edge : snapped(edge, sheet.down, sheet.height, 2 * sheet.type.line(), is_start);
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

bool is_legible(const Sheet& sheet, const Box& box) {
  return box.width() >= sheet.type.width(kPaneLettersMin) && box.height() >= 3 * sheet.type.line();
}

// One of the layout's panes, as the occasion has it.
struct Slot {
  const Layout::Pane* pane;
  View view;
  u32 symbol;
  u32 count;
};

// Empty when it has no symbol to show.
std::optional<Slot> slot_for(const Layout::Pane& pane, const Occasion& occasion, u32 reach) {
  const View view = occasion.has_auction[pane.is_of_watchlist ? 1 : 0] ? pane.view : pane.otherwise.value_or(pane.view);
  if (!shows_one_symbol(view)) return Slot{&pane, view, 0, 1};
  if (pane.is_pinned) {
    const std::optional<u32> place = occasion.pinned[pane.symbol];
    return place ? std::optional(Slot{&pane, view, *place, 1}) : std::nullopt;
  }
  if (pane.symbol >= occasion.chosen) return {};
  const u32 rest = occasion.chosen - pane.symbol;
  const bool takes_rest = occasion.named && pane.count > 1 && pane.symbol + pane.count == reach;
  return Slot{&pane, view, occasion.first_chosen + pane.symbol, takes_rest ? rest : std::min(pane.count, rest)};
}

class PanePlacer {
 public:
  PanePlacer(Scene& scene, const Layout& layout, const Box& area)
      : scene_(scene), sheet_(scene.sheet), layout_(layout), area_(area) {}

  void add(const Layout::Pane& pane, const std::optional<Slot>& slot) {
    (slot ? cells_ : freed_).push_back(pane.cells);
    if (slot) slots_.push_back(*slot);
  }

  // The layout's last panes give way first. Returns how many did.
  u32 place_all() {
    for (share_out();; share_out(), ++left_out_) {
      std::size_t count = slots_.size();
      while (count > 0 && has_room(count - 1)) --count;
      if (count == 0) break;
      freed_.push_back(slots_[count - 1].pane->cells);
      slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(count - 1));
      cells_.erase(cells_.begin() + static_cast<std::ptrdiff_t>(count - 1));
    }
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) repeat(slots_[slot], box_of(slot));
    return left_out_;
  }

 private:
  [[nodiscard]] Box box_of(std::size_t slot) const {
    return part_of(sheet_, area_, cells_[slot], layout_.columns, layout_.rows);
  }
  [[nodiscard]] bool has_room(std::size_t slot) const { return is_legible(sheet_, box_of(slot)); }

  // First to those that lack room, and then to pictures, since a table gains less and is spoilt by a bezel.
  void share_out() {
    const auto grow_each = [&](const auto& deserves) {
      for (std::size_t slot = 0; slot < slots_.size() && !freed_.empty(); ++slot) {
        if (deserves(slot)) grow_into(cells_[slot], freed_, cells_);
      }
    };
    const auto is_picture = [&](std::size_t slot) {
      const View view = slots_[slot].view;
      return view == View::kHeatmap || view == View::kCandles || view == View::kMap || view == View::kDepth;
    };
    grow_each([&](std::size_t slot) { return !has_room(slot); });
    grow_each(is_picture);
    grow_each([](std::size_t /*slot*/) { return true; });
  }

  void place(const Slot& slot, View view, u32 symbol, const Box& box) {
    if (!is_legible(sheet_, box) || scene_.pane_count == kPanesMax) {
      ++left_out_;
      return;
    }
    scene_.panes[scene_.pane_count++] = {box.inset(sheet_.padding() / 2), view, static_cast<u8>(symbol),
                                         slot.pane->is_of_watchlist, slot.pane->is_by_market_value};
  }

  // With large type there are fewer, and the view beside each goes first.
  void repeat(const Slot& slot, const Box& area) {
    const auto fits = [&](const Box& box) { return is_legible(sheet_, box); };
    std::vector<Box> boxes = divided(sheet_, area, static_cast<int>(slot.count));
    while (boxes.size() > 1 && !std::ranges::all_of(boxes, fits)) {
      boxes = divided(sheet_, area, static_cast<int>(boxes.size()) - 1);
      ++left_out_;
    }
    const std::optional<View>& beside = slot.pane->beside;
    for (u32 i = 0; i < boxes.size(); ++i) {
      const Box main = part_of(sheet_, boxes[i], {0, 0, 13, 1}, 20, 1);
      const Box rest = part_of(sheet_, boxes[i], {13, 0, 20, 1}, 20, 1);
      const bool shares = beside && fits(main) && fits(rest);
      place(slot, slot.view, slot.symbol + i, shares ? main : boxes[i]);
      if (beside) place(slot, *beside, slot.symbol + i, shares ? rest : Box{});
    }
  }

  Scene& scene_;
  const Sheet& sheet_;
  const Layout& layout_;
  Box area_;
  std::vector<Slot> slots_;
  std::vector<Box> cells_;  // Each slot's.
  std::vector<Box> freed_;  // As the layout has them.
  u32 left_out_ = 0;
};

}  // namespace

void arrange_strip(Scene& scene) {
  const Sheet& sheet = scene.sheet;
  const Type type = sheet.type;
  const std::span venues = std::span(scene.venues).first(scene.venue_count);
  u32 name_letters = 0;
  for (const VenueCaption& venue : venues) name_letters = std::max<u32>(name_letters, venue.name.length);
  const u32 full_letters = std::max(name_letters + 20, 25U);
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
    places = venue_places(scene, row, name_letters + 20, 2 * type.line());
    if (places.size() < venues.size()) places = venue_places(scene, below, full_letters, 2 * type.line());
    if (places.size() < venues.size()) {
      below.bottom = heading.bottom + type.line();
      for (; below.bottom <= lowest; below.bottom += type.line()) {
        places = venue_places(scene, below, name_letters + 9, type.line());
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
  u32 reach = 0;
  for (const Layout::Pane& pane : layout.panes) reach = std::max(reach, pane.is_pinned ? 0 : pane.symbol + pane.count);
  PanePlacer placer(scene, layout,
                    Box{0, scene.strip.box.bottom, sheet.width, occasion.bottom}.inset(sheet.padding() / 2));
  for (const Layout::Pane& pane : layout.panes) placer.add(pane, slot_for(pane, occasion, reach));
  return placer.place_all();
}

}  // namespace depthwall
