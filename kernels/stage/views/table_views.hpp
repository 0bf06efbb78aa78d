// The views that are rows of text: a symbol's tape, and the market's lists. Columns without room are left out.
#pragma once

#include "kernels/stage/merged_depth.hpp"
#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

inline constexpr u32 kTableParts = 2 + kListRowsMax / kPartItems;

// Columns are claimed in order of importance, and then spread across the pane in order of place.
class Columns {
 public:
  static constexpr u32 kMost = 4;

  DW_HD Columns(const Sheet& sheet, const Box& body)
      : sheet_(sheet), body_(body), spare_(body.width() + sheet.type.advance) {}

  DW_HD void claim(u32 place, u32 letters) {
    if (sheet_.type.width(letters + 1) > spare_) return;
    spare_ -= sheet_.type.width(letters + 1);
    letters_[place] = letters;
    ++count_;
  }

  // The first is set to the left, and the others to the right.
  DW_HD_CALLED void write(Pen& pen, int top, const std::array<Label, kMost>& labels,
                          const std::array<Colour, kMost>& colours) const {
    const Type type = sheet_.type;
    const bool has_seam = !sheet_.across.spare(body_.left, body_.width());
    const int gap = type.advance + (has_seam || count_ < 2 ? 0 : spare_ / static_cast<int>(count_ - 1));
    Span row = sheet_.row_in(body_);
    for (u32 place = 0; place < kMost; ++place) {
      if (letters_[place] == 0) continue;
      const int left = row.take(type.width(letters_[place]), gap);
      const Label& label = labels[place];
      if (label.length > letters_[place]) continue;
      pen.text(label, left + (place == 0 ? 0 : type.width(letters_[place] - label.length)), top, type, colours[place]);
    }
  }

 private:
  const Sheet& sheet_;
  Box body_;
  int spare_;
  u32 count_ = 0;
  std::array<u32, kMost> letters_{};
};

DW_HD void draw_tape_item(Pen& pen, const Pane& pane, const SymbolCaption& caption, const Tape& tape, u32 item) {
  const Sheet& sheet = pen.sheet;
  const Box body = areas_of(sheet, pane).body;
  if (item == 0) {
    Header(pen, pane, caption.tag, caption.symbol).small(Label().add("trades by second"));
    if (tape.count == 0) pen.centre(Label().add("none seen yet"), body, sheet.type, kQuietInk);
  }
  if (item < kPartItems || item - kPartItems >= tape.count) return;
  const u32 index = item - kPartItems;
  const int top = sheet.column_in(body).take_after(index, sheet.type.line());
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
  Columns columns(sheet, body);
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

DW_HD const List& list_of(const MarketState& market, View view) {
  if (view == View::kActive) return market.active;
  return view == View::kMovers ? market.movers : market.auctions;
}

DW_HD void draw_list_header(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market) {
  const bool auctions = pane.view == View::kAuctions;
  const bool is_empty = list_of(market, pane.view).count == 0;
  Label title;
  if (!auctions) {
    title.add(pane.view == View::kActive ? "ACTIVE" : "MOVERS");
  } else if (is_empty || market.auction == Auction::kOther) {
    title.add("AUCTIONS");
  } else {
    title.add(market.auction == Auction::kOpening ? "OPEN" : "CLOSE");
  }
  Header header(pen, pane, scene.market_tag, title);
  header.small(Label().add(auctions ? "imbalances" : (pane.view == View::kActive ? "by value" : "by change")));
  if (!is_empty) return;
  const char* words = auctions || market.active.count > 0 ? "none now" : "no trades yet";
  pen.centre(Label().add(words), areas_of(pen.sheet, pane).body, pen.sheet.type, kQuietInk);
}

DW_HD void draw_list_item(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market, u32 item) {
  if (item == 0) draw_list_header(pen, pane, scene, market);
  const List& list = list_of(market, pane.view);
  if (item < kPartItems || item - kPartItems >= list.count) return;
  const Sheet& sheet = pen.sheet;
  const Box body = areas_of(sheet, pane).body;
  const int top = sheet.column_in(body).take_after(item - kPartItems, sheet.type.line());
  if (top == kNoRoom) return;
  const ListRow& row = list.rows[item - kPartItems];
  const bool auctions = pane.view == View::kAuctions;
  const bool dimmed = (row.venues & ~scene.suspect_feeds) == 0 || !is_trusted(row.state);
  Label figure;
  Label amount;
  if (auctions) {
    figure.add_quantity(row.change < 0 ? -row.change : row.change).add(row.change < 0 ? " SELL" : " BUY ");
    amount.add_quantity(row.amount).add(" paired");
  } else {
    figure = magnitude_of(row.change) < 100'000 ? Label().add_change(row.change)
                                                : Label().add(row.change < 0 ? "<-999%" : ">999%");
    amount.add('$').add_quantity(row.amount);
  }
  const bool halted = row.state == State::kHalted;
  Columns columns(sheet, body);
  columns.claim(0, list.name_letters);
  columns.claim(2, auctions ? 12 : 8);
  if (pane.view == View::kActive) columns.claim(3, 8);
  columns.claim(1, greater(list.price_letters, 6U));
  if (pane.view != View::kActive) columns.claim(3, auctions ? 14 : 8);
  const Colour ink = dimmed ? Colour{kQuietInk} : Colour{kInk};
  columns.write(pen, top,
                {Label().add_name(row.name), listed_price(row.price),
                 halted && !auctions ? Label().add("HALTED") : figure, amount},
                {ink, ink, halted ? ink : colour_of_change(dimmed ? 0 : row.change), kQuietInk});
}

}  // namespace depthwall::stage
