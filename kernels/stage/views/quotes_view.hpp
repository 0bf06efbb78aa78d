// The quote board: a row for each symbol of a watchlist, in as many blocks side by side as it takes. Without
// one it has as many of the most active as fit.
#pragma once

#include "kernels/stage/views/table_views.hpp"

namespace depthwall::stage {

// A row's words and its sparkline are an item each.
inline constexpr u32 kQuoteParts = 2 + 2 * kQuotesMax / kPartItems;

// Each block starts with a line of headings, if it has several more.
struct QuotePlan {
  static constexpr u32 kBlockLettersMin = 46;

  Box body;
  u32 headings;
  u32 rows;  // In a block.
  u32 blocks;
  int pitch;  // Rows stand apart where they are few.

  [[nodiscard]] DW_HD u32 page() const { return rows * blocks; }

  [[nodiscard]] DW_HD Box block(const Sheet& sheet, u32 number) const {
    const int gap = sheet.type.width(3);
    const auto left = [&](u32 place) { return body.left + share_of(body.width() + gap, place, blocks); };
    return {left(number), body.top, left(number + 1) - gap, body.bottom};
  }

  // Of a place on the page. Its top is kNoRoom past the end.
  [[nodiscard]] DW_HD Box row(const Sheet& sheet, u32 place) const {
    if (place >= page()) return {0, kNoRoom, 0, kNoRoom};
    const Box box = block(sheet, place / rows);
    Span column = sheet.column_in(box);
    if (headings != 0) column.take(sheet.type.line());
    const int top = column.take_after(place % rows, pitch);
    return {box.left, top, box.right, top + pitch};
  }
};

DW_HD_CALLED QuotePlan plan_quotes(const Sheet& sheet, const Pane& pane, u32 count) {
  const Box body = areas_of(sheet, pane).body;
  const int line = sheet.type.line();
  u32 lines = 0;
  for (Span column = sheet.column_in(body); column.take(line) != kNoRoom;) ++lines;
  QuotePlan plan{body, lines >= 5 ? 1U : 0U, 0, 1, line};
  plan.rows = lines - plan.headings;
  if (plan.rows == 0 || count == 0) return plan;
  const u32 blocks_max =
      pane.is_of_watchlist ? greater(body.width() / sheet.type.width(QuotePlan::kBlockLettersMin), 1) : 1;
  plan.blocks = lesser((count + plan.rows - 1) / plan.rows, blocks_max);
  plan.rows = lesser(plan.rows, (count + plan.blocks - 1) / plan.blocks);
  if (sheet.down.spare(body.top, body.height()))
    plan.pitch = lesser<int>((body.height() - static_cast<int>(plan.headings) * line) / static_cast<int>(plan.rows),
                             5 * line / 2);
  return plan;
}

enum QuoteColumn : u8 {
  kNameColumn,
  kLastColumn,
  kAgeColumn,
  kChangeColumn,
  kBidColumn,
  kAskColumn,
  kVolumeColumn,
  kSparkColumn,
  kStateColumn,
  kQuoteColumns
};

// A price goes with its age or not at all.
DW_HD Columns<kQuoteColumns> quote_columns(const Sheet& sheet, const Box& block, const QuoteBoard& board) {
  const u32 price_letters = greater(board.tallies.price_letters, 6U);
  Columns<kQuoteColumns> columns(sheet, block);
  columns.claim(kNameColumn, greater(board.tallies.name_letters, 4U));
  columns.claim(kChangeColumn, 9);
  if (Columns trial = columns; trial.claim(kLastColumn, price_letters) && trial.claim(kAgeColumn, 3)) {
    columns.claim(kLastColumn, price_letters);
    columns.claim(kAgeColumn, 3);
  }
  columns.claim(kBidColumn, price_letters, 2);
  columns.claim(kVolumeColumn, 8);
  if (Columns trial = columns; trial.claim(kSparkColumn, 10) && trial.claim(kStateColumn, 6))
    columns.claim(kStateColumn, 6);
  for (u32 letters = 32; letters >= 6 && !columns.claim(kSparkColumn, letters);) --letters;
  // A bezel may have pushed one of a pair out.
  if (columns.cell(kAgeColumn, 0).left == kNoRoom) columns.drop(kLastColumn);
  if (columns.cell(kAskColumn, 0).left == kNoRoom) columns.drop(kBidColumn);
  return columns;
}

DW_HD const char* short_word(State state) {
  switch (state) {
    case State::kLive: return "";
    case State::kRecovering: return "RECOV";
    case State::kIncomplete: return "INCOMP";
    case State::kStale: return "STALE";
    case State::kClosed: return "closed";
    default: return "HALTED";
  }
}

DW_HD void draw_quote_words(Pen& pen, const Columns<kQuoteColumns>& columns, const QuoteRow& row, int top,
                            bool is_mixed) {
  const auto write = [&](u32 column, const Label& label, Colour sound) {
    columns.write(pen, top, column, label, row.is_suspect ? Colour{kQuietInk} : sound);
  };
  write(kNameColumn, Label().add_name(row.name), kInk);
  if (row.venues == 0) return write(kChangeColumn, Label().add("unlisted"), kQuietInk);
  // With no room for both, the state takes the change's place.
  const bool warns = row.state != State::kLive && row.state != State::kClosed;
  const bool is_crowded = columns.cell(kStateColumn, top).left == kNoRoom;
  columns.write(pen, top, is_crowded && warns ? kChangeColumn : kStateColumn, Label().add(short_word(row.state)),
                colour_of(row.state));
  for (const Side side : {kBid, kAsk})
    write(kBidColumn + u32{side}, row.shares[side] == 0 ? Label().add('-') : listed_price(row.best[side]),
          colour_of(side));
  if (row.day.volume == 0) return write(kLastColumn, Label().add('-'), kQuietInk);
  const Nanos age = row.time - row.day.last_time;
  const bool is_official = row.day.sale == Sale::kRegular && row.day.is_approximate == 0;
  write(kLastColumn, listed_price(row.day.close), is_official && age < kOldPrice ? Colour{kInk} : Colour{kQuietInk});
  write(kAgeColumn, row.state == State::kStale && row.is_suspect ? Label().add('?') : Label().add_age(age), kQuietInk);
  write(kVolumeColumn, Label().add_quantity(row.day.volume).add(row.partial_volume ? '+' : ' '), kQuietInk);
  if (row.reference <= 0 || (is_crowded && warns)) return;
  const i64 change = change_from(row.reference, row.day.close);
  write(kChangeColumn, listed_change(change).add(is_mixed && row.is_from_first_trade ? '*' : ' '),
        colour_of_change(change));
}

DW_HD void draw_sparkline(Pen& pen, const Box& box, const QuoteRow& row) {
  if (box.left == kNoRoom || row.day.volume == 0) return;
  Price low = row.day.close;
  Price high = row.day.close;
  for (const Price close : row.closes) {
    low = close == 0 ? low : lesser(low, close);
    high = close == 0 ? high : greater(high, close);
  }
  const auto y_of = [&](Price price) {
    return box.bottom - (low == high ? box.height() / 2 : share_of(box.height(), price - low, high - low));
  };
  const auto x_of = [&](u32 point) { return box.left + share_of(box.width(), point, kSparkPoints - 1); };
  const bool has_change = row.reference > 0 && !row.is_suspect;
  const Colour colour = colour_of_change(has_change ? change_from(row.reference, row.day.close) : 0);
  for (u32 point = 1; point < kSparkPoints; ++point) {
    if (row.closes[point - 1] == 0 || row.closes[point] == 0) continue;
    pen.line(x_of(point - 1), y_of(row.closes[point - 1]), x_of(point), y_of(row.closes[point]),
             2 * pen.sheet.hairline(), colour);
  }
}

DW_HD void draw_quotes_header(Pen& pen, const Pane& pane, const Scene& scene, const QuoteBoard& board, u32 page) {
  Header header(pen, pane, scene.market_tag, Label().add("QUOTES"));
  if (pane.is_of_watchlist && page < board.count + board.left_out) {
    Label range = Label().add_number(pane.first_row + 1).add('-');
    range.add_number(lesser(pane.first_row + page, board.count)).add(" of ");
    header.small(range.add_number(board.count + board.left_out), kInk);
  }
  if (!pane.is_of_watchlist) header.small(Label().add("most active "));
  draw_basis(header, board.tallies.from_first_trade, board.tallies.traded);
  if (board.count == 0) draw_emptiness(pen, pane, scene, "no trades yet");
}

DW_HD void draw_quotes_item(Pen& pen, const Pane& pane, const Scene& scene, const QuoteBoard& board, u32 item) {
  const Sheet& sheet = pen.sheet;
  const u32 part = item / kPartItems;
  const u32 place = part < 2 ? item % kPartItems : (item - 2 * kPartItems) % kQuotesMax;
  if (place != 0 && (part == 0 || pane.first_row + place >= board.count)) return;
  const QuotePlan plan = plan_quotes(sheet, pane, board.count);
  if (part == 0) return draw_quotes_header(pen, pane, scene, board, plan.page());
  if (pane.first_row + place >= board.count || place >= plan.page()) return;
  if (part == 1) {
    if (place >= plan.blocks || plan.headings == 0) return;
    const std::array<const char*, kQuoteColumns> headings{"",    "last",    "age", "change ", "bid",
                                                          "ask", "volume ", "day", ""};
    const Box block = plan.block(sheet, place);
    const Columns columns = quote_columns(sheet, block, board);
    for (u32 column = 0; column < kQuoteColumns; ++column)
      columns.write(pen, row_top(sheet, block, 0), column, Label().add(headings[column]), kQuietInk);
    return;
  }
  const Box box = plan.row(sheet, place);
  const QuoteRow& row = board.rows[pane.first_row + place];
  const Columns columns = quote_columns(sheet, box, board);
  if (item - 2 * kPartItems < kQuotesMax) {
    if (place % plan.rows % 2 == 0) pen.rectangle(box, with_alpha(kHeaderGround, 0xB0));
    draw_quote_words(pen, columns, row, box.top + (plan.pitch - sheet.type.line()) / 2,
                     has_mixed_bases(board.tallies.from_first_trade, board.tallies.traded));
  } else {
    const Box cell = columns.cell(kSparkColumn, box.top);
    draw_sparkline(pen, {cell.left, box.top + plan.pitch / 6, cell.right, box.bottom - plan.pitch / 6}, row);
  }
}

}  // namespace depthwall::stage
