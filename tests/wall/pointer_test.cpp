// From the mouse to what is drawn, without a window.
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"
#include "tests/support/staging.hpp"
#include "wall/layout/overlay.hpp"

namespace depthwall::test {
namespace {

using Kind = InputEvent::Kind;
using stage::Hue;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr Drawn::Cell kUnknown{Hue::kNeutral, stage::kUnknownBrightness};

struct StillPlayback : Playback {
  [[nodiscard]] Position position() const override { return at; }
  void set_paused(bool is_paused) override { at.is_paused = is_paused; }
  void set_speed(double speed) override { at.speed = speed; }
  void seek(Nanos instant) override { at.now = instant; }

  Position at{9 * kHour, 11 * kHour, 10 * kHour};
};

struct Desk {
  Desk(const Backend& backend, ArchivedHeat archive, Playback* playback)
      : staging(backend, stage::kFramePrimitives, std::move(archive)),
        keyboard(staging.board, selection, playback),
        pointer(staging.board, keyboard, playback) {}

  Staging staging;
  Selection selection{staging.board, {}};
  Keyboard keyboard;
  Pointer pointer;
};

class Mouse : public OnBackend {
 protected:
  void open(const std::string& view, ArchivedHeat archive = {}, Playback* playback = nullptr) {
    desk = std::make_unique<Desk>(backend(), std::move(archive), playback);
    staging().show_only(view);
    staging().has_foot = playback != nullptr;
    venue.apply(Changes()
                    .symbol(1, "ABC")
                    .level(1, kBid, 99, 100)
                    .level(1, kAsk, 101, 200)
                    .trade(1, 100, 900)
                    .symbol(2, "XYZ")
                    .trade(2, 50, 900));
    staging().join(venue);
    draw();
  }

  void pass(Nanos span, const Changes& changes = {}) {
    for (Nanos left = span; left > 0; left -= kMinute) {
      venue.info.time += std::min(left, kMinute);
      staging().update(venue, left > kMinute ? Changes() : changes);
    }
    draw();
  }

  // A bid of 9,000 at 99.00 for the second from 10:01:00.
  void flash_a_bid() {
    pass(kMinute, Changes().level(1, kBid, 99, 9000));
    pass(kSecond / 2, Changes().level(1, kBid, 99, 100));
    pass(kSecond / 2);
  }

  Drawn send(Kind kind, int x, int y, double notches = 0, bool is_modified = false) {
    desk->pointer.take({kind, 0, x, y, notches, is_modified});
    return draw();
  }

  Drawn drag_back(Nanos span) {
    const stage::Primitive grid = draw().grids.at(0);
    const int to = 100 + static_cast<int>((grid.x1 - grid.x0) * span / (5 * kMinute));
    send(Kind::kPress, 100, 500);
    send(Kind::kMove, to, 500);
    return send(Kind::kRelease, to, 500);
  }

  void click_on(const std::string& word) {
    const Word found = draw().word(word);
    for (const Kind kind : {Kind::kMove, Kind::kPress, Kind::kRelease}) send(kind, found.box.left, found.middle());
  }

  std::string card_at(int x, int y) {
    send(Kind::kMove, x, y);
    const Overlay overlay = draw_overlay(desk->keyboard, desk->pointer, staging().board, 0);
    return Drawn{.glyphs = {overlay.primitives.begin() + overlay.shapes, overlay.primitives.end()}}.text();
  }

  static int x_of_column(const Drawn& drawn, int column) {
    return drawn.grids[0].x0 + (drawn.grids[0].x1 - drawn.grids[0].x0) * (2 * column + 1) / (2 * drawn.columns());
  }

  // The card over each cell of full brightness.
  std::vector<std::string> brightest_cells() {
    const Drawn drawn = draw();
    std::vector<std::string> cards;
    for (int cell = 0; cell < std::ssize(drawn.cells); ++cell) {
      if (drawn.cells[cell] != stage::cell_of(Hue::kRising, stage::kBrightest)) continue;
      const stage::Primitive& grid = drawn.grids[0];
      const int y = grid.y0 + (grid.y1 - grid.y0) * (2 * (cell % drawn.rows()) + 1) / (2 * drawn.rows());
      cards.push_back(card_at(x_of_column(drawn, cell / drawn.rows()), y));
    }
    return cards;
  }

  Staging& staging() { return desk->staging; }
  Drawn draw() { return staging().draw(); }

  TestVenue venue = venue_named("ONE", Origin::kNetwork, 10 * kHour, 32);
  TestVenue other = venue_named("TWO");
  std::unique_ptr<Desk> desk;
};

TEST_P(Mouse, TheCrosshairGivesPriceTimeAndSizeAndTheBookByVenue) {
  open("heatmap");
  pass(kSecond);
  other.info.time = venue.info.time;
  other.apply(Changes().symbol(3, "ABC").level(3, kBid, 99, 30));
  staging().join(other);
  pass(10 * kSecond);
  const Drawn drawn = draw();
  const int y = drawn.word("99.00").middle() - 1;
  EXPECT_THAT(card_at(x_of_column(drawn, 295), y),
              AllOf(HasSubstr("99.0"), testing::EndsWith("10:00:07 peak then ~128 resting now 130 ONE 100 TWO 30")));
  EXPECT_THAT(card_at(x_of_column(drawn, 5), y), HasSubstr("peak then unknown"));
  other.info.state = State::kStale;
  staging().update(other, Changes());
  EXPECT_THAT(card_at(drawn.grids[0].x1 + 9, y), testing::EndsWith("resting now 100+ ONE 100 TWO in doubt"));
  send(Kind::kLeave, 0, 0);
  EXPECT_THAT(draw_overlay(desk->keyboard, desk->pointer, staging().board, 0).primitives, testing::IsEmpty());
}

TEST_P(Mouse, RowsThatAWideSpreadMadeCoarseAreNamedAndDoNotLast) {
  open("heatmap");
  Changes narrow;
  for (const Price cents : {0, 1})
    narrow.levels.push_back({1, kBid, {9900 * kDollar / 100 + cents * kDollar / 100, 128, 1}});
  narrow.levels.push_back({1, kAsk, {9905 * kDollar / 100, 1, 1}});
  pass(10 * kSecond, narrow);
  pass(10 * kSecond);
  const Drawn drawn = send(Kind::kWheel, 900, 500, 9, true);
  const int y = drawn.word("99.00").middle();
  EXPECT_THAT(card_at(x_of_column(drawn, 297), y), testing::StartsWith("99.00 10:00:18 peak then ~128 resting"));
  EXPECT_THAT(card_at(x_of_column(drawn, 285), y), HasSubstr("peak then ~96 in all of 99.00 to 99.03"));
}

TEST_P(Mouse, ABookThatMovesByQuartersHasARowForEachUntilAPriceLiesBetween) {
  open("heatmap");
  constexpr Price kQuarter = kDollar / 4;
  Changes future = Changes().level(1, kBid, 99, 0, 0).level(1, kAsk, 101, 0, 0);
  for (Price away = 0; away < 20; ++away) {
    future.levels.push_back({1, kBid, {4801 * kDollar - away * kQuarter, away == 2 ? 8192U : 8U, 1}});
    future.levels.push_back({1, kAsk, {4801 * kDollar + (away + 1) * kQuarter, 8, 1}});
  }
  pass(kSecond, future);
  pass(6 * kMinute);
  // 4800.50 was recorded in a row that begins below it, and must not show at 4800.25.
  const std::vector<std::string> cards = brightest_cells();
  EXPECT_EQ(std::ssize(cards), draw().columns());
  EXPECT_THAT(cards, testing::Each(AllOf(testing::StartsWith("4800.50 10:"), HasSubstr("~8,192 resting now 8,192"))));

  const int rows = draw().rows();
  pass(kSecond, {.levels = {{1, kBid, {480'091 * kDollar / 100, 8, 1}}}});
  EXPECT_NE(draw().rows(), rows);
  EXPECT_THAT(brightest_cells().back(), testing::StartsWith("4800.48 to 4800.51"));
}

TEST_P(Mouse, ALaddersRowAndACandleAreReadToo) {
  open("ladder");
  EXPECT_EQ(card_at(900, draw().word("101.00").middle()), "101.00 resting now 200 ONE 200");
  staging().show_only("candles");
  EXPECT_EQ(card_at(900, 500), "10:00:00 1s open 100.00 high 100.00 low 100.00 close 100.00 volume 900");
}

TEST_P(Mouse, AClickOnARowOrATileOpensThatSymbol) {
  open("active");
  for (const char* view : {"active", "quotes", "map"}) {
    staging().show_only(view);
    click_on("XYZ");
    EXPECT_THAT(staging().board.shown(), ElementsAre("XYZ")) << view;
    desk->keyboard.press(kEscapeKey, 0);
  }
  desk->keyboard.press(' ', 0);
  click_on("XYZ");
  EXPECT_FALSE(staging().board.is_zoomed()) << "a frozen picture's tiles may have moved";
}

TEST_P(Mouse, TheWheelZoomsTimeAndWithShiftPrice) {
  open("heatmap");
  flash_a_bid();
  EXPECT_EQ(send(Kind::kWheel, 900, 500, 3).columns(), 153);
  EXPECT_THAT(brightest_cells(), ElementsAre(HasSubstr("10:01:00 peak then ~8,192")));
  ASSERT_THAT(draw().text(), AllOf(HasSubstr("N: undo zoom"), HasSubstr("101.00"), Not(HasSubstr("PAST"))));
  EXPECT_THAT(send(Kind::kWheel, 900, 500, 9, true).text(), AllOf(HasSubstr("100.10"), Not(HasSubstr("101.00"))));
  desk->keyboard.press('n', 0);
  EXPECT_EQ(draw().columns(), 300);
  EXPECT_THAT(draw().text(), AllOf(HasSubstr("101.00"), Not(HasSubstr("undo"))));
}

TEST_P(Mouse, DraggingGoesBackPastTheRingAndSaysSoWhileTheBooksStayCurrent) {
  open("heatmap");
  flash_a_bid();
  pass(20 * kMinute);
  EXPECT_THAT(drag_back(18 * kMinute).text(), AllOf(HasSubstr("ABC PAST to 10:03:0"), HasSubstr("10:21:01 NY")));
  pass(kMinute, Changes().level(1, kBid, 99, 7));
  EXPECT_THAT(brightest_cells(), ElementsAre(HasSubstr("10:01:00 peak then ~8,192 resting now 7 ")));
  EXPECT_THAT(draw().shapes_of(stage::kRectangle, stage::with_alpha(stage::kRising, 0xC0)), testing::IsEmpty())
      << "the present book is not beside it";
  desk->keyboard.press('n', 0);
  EXPECT_THAT(draw().text(), AllOf(Not(HasSubstr("PAST")), testing::EndsWith("10:21 10:22")));
}

TEST_P(Mouse, ZoomingOutOverHoursKeepsAPeakOfOneSecond) {
  open("heatmap");
  flash_a_bid();
  pass(70 * kMinute);
  const Drawn drawn = send(Kind::kWheel, 900, 500, -13);
  EXPECT_THAT(brightest_cells(), ElementsAre(HasSubstr("10:00:32 peak then ~8,192")));
  EXPECT_EQ(drawn.cell(0, 0), kUnknown) << "before the wall was watching";
  EXPECT_EQ(drawn.cell(drawn.columns() - 1, 0).brightness, 0);
}

TEST_P(Mouse, FilesFillInWhatTheWallDidNotWatch) {
  std::atomic<bool> may_answer = false;
  open("heatmap", [&](const HeatQuestion& question, const std::stop_token& stop) {
    while (!may_answer && !stop.stop_requested()) std::this_thread::yield();
    auto history = std::make_unique<stage::HeatHistory>(stage::HeatHistory{question.interval, question.newest});
    for (i64 number = history->oldest(); number <= history->newest; ++number) {
      history->at(number) = {.low = 90 * kDollar, .step = kDollar / 25, .known_high = kPriceMax};
      history->at(number).codes[250] = number * question.interval == 9 * kHour + 38 * kMinute ? 81 : 9;
    }
    return history;
  });
  const auto comes_to = [&](const auto& holds) {
    return eventually([&] {
      staging().board.refresh(staging().now += kMillisecond);
      return holds();
    });
  };
  EXPECT_THAT(drag_back(20 * kMinute).text(), AllOf(HasSubstr("PAST"), HasSubstr("reading files")));
  may_answer = true;
  EXPECT_TRUE(comes_to([&] { return draw().text().find("reading") == std::string::npos; }));
  EXPECT_THAT(brightest_cells(), ElementsAre(HasSubstr("09:38:00 peak then ~1,024")));

  desk->keyboard.press('n', 0);
  EXPECT_EQ(draw().cell(0, 0), kUnknown);
  staging().board.go_live();
  EXPECT_TRUE(comes_to([&] { return draw().cell(0, 0) != kUnknown; })) << "the minutes before it started";
  desk.reset();
}

TEST_P(Mouse, AReplayIsSteeredByItsBarAndKeys) {
  StillPlayback playback;
  open("ladder", {}, &playback);
  const stage::Box bar = staging().board.foot();
  EXPECT_LE(staging().scene.panes[0].box.bottom, bar.top);
  const int middle = (bar.right + staging().scene.sheet.type.width(13)) / 2;
  EXPECT_THAT(card_at(middle + 300, bar.top + 5), testing::StartsWith("PLAY 1x 09:00:00 11:00:00 10:24:"));
  send(Kind::kPress, middle + 300, bar.top + 5);
  send(Kind::kMove, 5000, 0);
  EXPECT_EQ(playback.at.now, 10 * kHour);
  send(Kind::kRelease, 5000, 0);
  EXPECT_EQ(playback.at.now, 11 * kHour);

  for (const char key : {'[', kLeftKey, kLeftKey, kRightKey, '+', '+', '-'}) desk->keyboard.press(key, 0);
  EXPECT_EQ(playback.at.now, 11 * kHour - 61 * kSecond);
  EXPECT_THAT(card_at(0, 0), testing::StartsWith("PAUSED 2x"));
  desk->keyboard.press(' ', 0);
  playback.at.is_seeking = true;
  EXPECT_FALSE(playback.at.is_paused);
  EXPECT_THAT(card_at(0, 0), testing::StartsWith("SEEKING 10:58:59"));

  const Nanos evening = new_york_instant(19'716, 18 * kHour);
  playback.at = {evening, evening + 23 * kHour, evening};
  EXPECT_THAT(card_at(bar.right - 400, bar.top + 5),
              testing::StartsWith("PLAY 1x Dec 25 18:00:00 Dec 26 17:00:00 Dec 26 "));
}

DW_TEST_ON(Mouse, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
