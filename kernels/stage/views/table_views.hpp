// The views that are rows of text: a symbol's tape, and the market's lists and alerts.
#pragma once

#include "kernels/stage/merged_depth.hpp"
#include "kernels/stage/views/columns.hpp"

namespace depthwall::stage {

inline constexpr u32 kTableParts = 2 + kListRowsMax / kPartItems;

DW_HD void draw_tape_item(Pen& pen, const Pane& pane, const SymbolCaption& caption, const Tape& tape, u32 item) {
  const Sheet& sheet = pen.sheet;
  const Box body = areas_of(sheet, pane).body;
  if (item == 0) {
    Header(pen, pane, caption.tag, caption.symbol).small(Label().add("trades by second"));
    if (tape.count == 0) pen.centre(Label().add("none seen yet"), body, sheet.type, kQuietInk);
  }
  if (item < kPartItems || item - kPartItems >= tape.count) return;
  const u32 index = item - kPartItems;
  const int top = row_top(sheet, body, index);
  if (top == kNoRoom) return;
  u32 decimals = 2;
  Price highest = 0;
  Price lowest = 0;
  for (u32 i = 0; i < lesser<u64>(tape.count, body.height() / sheet.type.line()); ++i) {
    decimals = greater(decimals, decimals_for(tape.rows[i].price));
    highest = greater(highest, tape.rows[i].price);
    lowest = lesser(lowest, tape.rows[i].price);
  }
  const Tape::Row& row = tape.rows[index];
  const Price move = index + 1 < tape.count ? row.price - tape.rows[index + 1].price : 0;
  Columns<4> columns(sheet, body);
  columns.claim(1,
                greater(Label().add_price(highest, decimals).length, Label().add_price(lowest, decimals).length) + 1);
  columns.claim(2, 7);
  columns.claim(0, 8);
  columns.claim(3, 8);
  Colour ink = ink_of(caption, move == 0 ? Colour{kInk} : colour_of_change(move));
  if (row.sale == Sale::kOddLot) ink = kQuietInk;
  const char sign = move == 0 ? ' ' : (move > 0 ? '+' : '-');
  columns.write(pen, top,
                {Label().add_time(row.time, true), Label().add_price(row.price, decimals).add(sign),
                 Label().add_quantity(row.shares), Label().add('x').add_quantity(row.trades)},
                {kQuietInk, ink, ink_of(caption, kInk), kQuietInk});
}

// Its place in MarketState::lists.
DW_HD u32 list_number(const Pane& pane) {
  const u32 first = pane.is_of_watchlist ? kListKinds : 0;
  return first + static_cast<u32>(pane.view) - static_cast<u32>(View::kActive);
}

// What changes are measured from. Where they differ, a star marks those from the first trade.
DW_HD bool has_mixed_bases(u32 from_first_trade, u32 count) {
  return from_first_trade != 0 && from_first_trade != count;
}

DW_HD void draw_basis(Header& header, u32 from_first_trade, u32 count) {
  if (count != 0) header.small(Label().add(from_first_trade == count ? "vs 1st trade" : "vs close"));
  if (has_mixed_bases(from_first_trade, count)) header.small(Label().add("*1st trade"));
}

DW_HD void draw_list_header(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market) {
  const List& list = market.lists[list_number(pane)];
  const auto is_only = [&](Auction kind) { return list.auctions == u64{1} << static_cast<u32>(kind); };
  const char* title = pane.view == View::kActive ? "ACTIVE" : "MOVERS";
  if (pane.view == View::kAuctions)
    title = is_only(Auction::kOpening) ? "OPEN" : (is_only(Auction::kClosing) ? "CLOSE" : "AUCTIONS");
  Header header(pen, pane, scene.market_tag, market_title(pane, title));
  if (pane.view != View::kMovers) header.small(Label().add(pane.view == View::kActive ? "by value " : "imbalances"));
  if (pane.view != View::kAuctions) draw_basis(header, list.from_first_trade, list.count);
  if (pane.view == View::kMovers && market.movers_floor != 0)
    header.small(Label().add_dollars(market.movers_floor).add('+'));
  if (list.count != 0) return;
  const bool has_traded = pane.view == View::kAuctions || market.lists[kMostActive].count > 0;
  draw_emptiness(pen, pane, scene, has_traded ? "none now" : "no trades yet");
}

DW_HD void draw_list_item(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market, u32 item) {
  if (item == 0) draw_list_header(pen, pane, scene, market);
  const List& list = market.lists[list_number(pane)];
  if (item < kPartItems || item - kPartItems >= list.count) return;
  const Sheet& sheet = pen.sheet;
  const Box body = areas_of(sheet, pane).body;
  const int top = row_top(sheet, body, item - kPartItems);
  if (top == kNoRoom) return;
  const ListRow& row = list.rows[item - kPartItems];
  const bool auctions = pane.view == View::kAuctions;
  const bool is_mixed = !auctions && has_mixed_bases(list.from_first_trade, list.count);
  const bool dimmed = (row.venues & ~scene.suspect_feeds) == 0 || !is_trusted(row.state);
  Label figure;
  Label amount;
  if (auctions) {
    figure.add_quantity(magnitude_of(row.change)).add(row.change < 0 ? " SELL" : " BUY ");
    amount.add_quantity(row.amount).add(" paired");
  } else {
    figure = listed_change(row.change);
    if (is_mixed) figure.add(row.is_from_first_trade ? '*' : ' ');
    amount.add('$').add_quantity(row.amount);
  }
  const bool halted = row.state == State::kHalted;
  Columns<4> columns(sheet, body);
  columns.claim(0, list.name_letters);
  columns.claim(2, auctions ? 12 : (is_mixed ? 9 : 8));
  if (pane.view == View::kActive) columns.claim(3, 8);
  columns.claim(1, greater(list.price_letters + list.age_letters, 6U));
  if (pane.view != View::kActive) columns.claim(3, auctions ? 14 : 8);
  Label price = with_age(listed_price(row.price), row.age);
  for (u32 letters = with_age({}, row.age).length; letters < list.age_letters; ++letters) price.add(' ');
  const Colour ink = dimmed ? Colour{kQuietInk} : Colour{kInk};
  columns.write(pen, top,
                {Label().add_name(row.name), price, halted && !auctions ? Label().add("HALTED") : figure, amount},
                {ink, row.age < kOldPrice ? ink : Colour{kQuietInk},
                 halted ? ink : colour_of_change(dimmed ? 0 : row.change), kQuietInk});
}

// As many whole words as fit.
DW_HD Label first_words(Label words, u32 letters) {
  if (words.length <= letters) return words;
  while (letters > 0 && words.letters[letters] != ' ') --letters;
  words.length = static_cast<u8>(letters);
  return words;
}

DW_HD void draw_alert_item(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market, u32 item) {
  const AlertList& list = market.alerts[pane.is_of_watchlist ? 1 : 0];
  if (item == 0) {
    const Header header(pen, pane, scene.market_tag, market_title(pane, "ALERTS"));
    if (list.count == 0) draw_emptiness(pen, pane, scene, "none yet");
  }
  if (item < kPartItems || item - kPartItems >= list.count) return;
  const Sheet& sheet = pen.sheet;
  const Type type = sheet.type;
  const Box body = areas_of(sheet, pane).body;
  const int top = row_top(sheet, body, item - kPartItems);
  if (top == kNoRoom) return;
  const AlertList::Row& alert = list.rows[item - kPartItems];
  u32 name_letters = 0;
  bool has_rough = false;
  for (u32 i = 0; i < lesser<u64>(list.count, body.height() / type.line()); ++i) {
    name_letters = greater<u32>(name_letters, Label().add_name(list.rows[i].name).length);
    has_rough |= list.rows[i].is_rough;
  }
  Label time;
  if (has_rough) time.add(alert.is_rough ? '~' : ' ');
  time.add_time(alert.time, body.width() >= type.width(name_letters + 34));
  // An alert may be old, so it never goes without its time.
  Span row = sheet.row_in(body);
  pen.flow(row, time, top, type, kQuietInk);
  pen.text(Label().add_name(alert.name), row.take(type.width(name_letters), type.advance), top, type, kInk);
  pen.flow(row, first_words(alert.words, greater(row.room(), 0) / type.advance), top, type, alert.colour);
}

}  // namespace depthwall::stage
