#include "wall/layout/readout.hpp"

namespace depthwall {
namespace {

using namespace stage;

struct Line {
  Label left;
  Label right;
  Colour colour = kInk;
  Colour chip = 0;
};

Label words(const char* text) { return Label().add(text); }

Label prices_in(Price low, Price high) {
  const Price last = round_down(high, tick_near(high));
  return last <= low ? price_label(low) : price_label(low).add(" to ").add(price_label(last));
}

// A venue in doubt is not counted, and one whose ladder ends before the price may have more.
void add_venues(std::vector<Line>& lines, const Scene& scene, const Board::Readout& readout) {
  const Reading& reading = readout.reading;
  const std::size_t total_at = lines.size();
  lines.push_back({words("resting now")});
  u64 total = 0;
  for (u32 place = 0; place < scene.venue_count; ++place) {
    if (!has_place(readout.venues, place)) continue;
    const bool is_unknown = has_place(reading.unknown_venues, place);
    const bool is_suspect = has_place(readout.suspect, place);
    total += is_suspect ? 0 : reading.shares[place];
    if (reading.shares[place] == 0 && !is_unknown && !is_suspect) continue;
    Label size = Label().add_quantity(reading.shares[place]).add(is_unknown ? "+" : "");
    if (is_suspect || (is_unknown && reading.shares[place] == 0)) size = words(is_suspect ? "in doubt" : "unknown");
    lines.push_back(
        {scene.venues[place].name, size, kQuietInk, scene.venues[place].letter == 0 ? 0 : venue_colour(place)});
  }
  lines[total_at].right.add_quantity(total).add(
      ((reading.unknown_venues | readout.suspect) & readout.venues) != 0 ? "+" : "");
}

std::vector<Line> lines_of_book(const Scene& scene, const Board::Readout& readout) {
  const Reading& reading = readout.reading;
  std::vector<Line> lines{{prices_in(reading.low, reading.high)}};
  if (!reading.is_present) {
    lines[0].right.add_time(reading.time, true);
    // Heat keeps sizes to an eighth.
    Label peak = Label().add(reading.peak > 15 ? "~" : "").add_quantity(reading.peak);
    if (reading.is_unknown || reading.is_suspect) peak = words(reading.is_suspect ? "in doubt" : "unknown");
    lines.push_back({words("peak then"), peak});
    if (reading.peak != 0 && reading.peak_high - reading.peak_low > reading.high - reading.low)
      lines.push_back({words(" in all of"), prices_in(reading.peak_low, reading.peak_high), kQuietInk});
    if (reading.traded != 0) lines.push_back({words("traded, any price"), Label().add_quantity(reading.traded)});
  }
  add_venues(lines, scene, readout);
  return lines;
}

std::vector<Line> lines_of_candle(const Reading& reading, bool is_suspect) {
  const Bar& bar = reading.candle;
  const Colour ink = is_suspect || bar.is_approximate != 0 ? kQuietInk : kInk;
  std::vector<Line> lines{{Label().add_time(reading.time, true), Label().add_age(reading.interval)}};
  for (const auto& [name, price] :
       {std::pair{"open", bar.open}, {"high", bar.high}, {"low", bar.low}, {"close", bar.close}})
    lines.push_back({words(name), Label().add(bar.is_approximate != 0 ? "~" : "").add(price_label(price)), ink});
  lines.push_back({words("volume"), Label().add_quantity(bar.volume), ink});
  if (bar.sale != Sale::kRegular)
    lines.push_back({words(bar.sale == Sale::kOddLot ? "odd lots" : "extended hours"), {}, kQuietInk});
  if (is_suspect) lines.push_back({words("in doubt"), {}, kWarning});
  return lines;
}

std::vector<Line> lines_of_tile(const Scene& scene, const Overview::Pick& pick) {
  const Figures& figures = *pick.figures;
  if (!is_trusted(figures.state) || (figures.venues & ~scene.suspect_feeds) == 0)
    return {{label_of(pick.symbol), words("in doubt"), kWarning}};
  std::vector<Line> lines{
      {label_of(pick.symbol), words(figures.state == State::kHalted ? "HALTED" : "")},
      {with_age(listed_price(figures.last), figures.age), listed_change(figures.change),
       colour_of_change(figures.change)},
      {words("traded"), Label().add_dollars(static_cast<u64>(std::min(figures.turnover, 1e18))), kQuietInk}};
  if (pick.company != nullptr && !pick.company->sector.empty())
    lines.push_back({label_of(pick.company->sector), {}, kQuietInk});
  return lines;
}

// Beside the pointer, on whichever side has room, and on one panel if it fits one.
void draw_card(Pen& pen, const std::vector<Line>& lines, Pointer::Place place) {
  const Sheet& sheet = pen.sheet;
  const Type type = sheet.type;
  u32 letters = 0;
  for (const Line& line : lines)
    letters = std::max<u32>(letters, line.left.length + line.right.length + (line.chip == 0 ? 2 : 3));
  const int width = type.width(letters + 2);
  const int height = static_cast<int>(lines.size()) * type.line() + type.advance;
  const auto start = [&](int at, int length, int extent, Seams seams) {
    const int after = at + 2 * type.advance;
    if (after + length <= extent && seams.spare(after, length)) return after;
    return std::max(seams.end_from(at - 2 * type.advance, length) - length, 0);
  };
  const int left = start(place.x, width, sheet.width, sheet.across);
  int top = start(place.y, height, sheet.height, sheet.down);
  const Box card{left, top, left + width, top + height};
  pen.rectangle(card, kQuietInk);
  pen.rectangle(card.inset(sheet.hairline()), kHeaderGround);
  top += type.advance / 2;
  for (const Line& line : lines) {
    const int from = left + type.advance;
    if (line.chip != 0)
      pen.rectangle({from, top + type.line() / 5, from + type.advance * 2 / 3, top + type.line() * 4 / 5}, line.chip);
    pen.text(line.left, from + (line.chip == 0 ? 0 : type.advance), top, type, line.colour);
    pen.text_ending(line.right, card.right - type.advance, top, type, line.colour);
    top += type.line();
  }
}

}  // namespace

void draw_hover(Pen& pen, const Scene& scene, const Pointer::Hover& hover) {
  const int hairline = scene.sheet.hairline();
  if (hover.pick) {
    pen.outline(hover.pick->box, 2 * hairline, kInk);
    if (hover.pick->figures != nullptr) draw_card(pen, lines_of_tile(scene, *hover.pick), hover.place);
  }
  if (!hover.readout || !hover.readout->reading.is_hit) return;
  const Reading& reading = hover.readout->reading;
  const Pane& pane = scene.panes[hover.pane];
  const Colour faint = with_alpha(kInk, 0x80);
  if (pane.view == View::kCandles) {
    pen.rectangle(reading.mark, with_alpha(kInk, 0x28));
    return draw_card(pen, lines_of_candle(reading, scene.symbols[pane.symbol].is_all_suspect()), hover.place);
  }
  if (pane.view == View::kHeatmap) {
    const Box& plot = reading.plot.box;
    const auto [x, y] = hover.place;
    pen.rectangle({plot.left, y, std::max(plot.right, reading.plot.price_labels_left), y + hairline}, faint);
    pen.rectangle({x, plot.top, x + hairline, plot.bottom}, faint);
  }
  pen.outline(reading.mark.inset(-hairline), hairline, kInk);
  draw_card(pen, lines_of_book(scene, *hover.readout), hover.place);
}

}  // namespace depthwall
