// Every preset, on walls of many shapes, with a market that strains it.
#include <fmt/core.h>

#include <list>

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

struct Hanging {
  Size canvas;
  Display display;
  u32 venues;
};

constexpr std::array kHangings{
    Hanging{{1920, 1080}, {}, 3},
    Hanging{{3840, 2160}, {}, 16},
    Hanging{{640, 360}, {}, 5},
    Hanging{{1080, 1920}, {}, 2},
    Hanging{{7680, 1080}, {}, 1},
    Hanging{{3880, 2200}, {.panels = {2, 2}, .bezel = 40, .distance_m = 10}, 3},
    Hanging{{3880, 2200}, {.panels = {2, 2}, .bezel = 40, .distance_m = 10}, 16},
    Hanging{{5820, 2190}, {.panels = {3, 2}, .bezel = 30, .distance_m = 10}, 5},
    Hanging{{5820, 3300}, {.panels = {3, 3}, .bezel = 30, .distance_m = 10}, 4},
    Hanging{{5820, 3300}, {.panels = {3, 3}, .bezel = 30, .distance_m = 3}, 9},
};

// Long names, prices from a fraction of a cent to six figures, huge sizes, and the last venue stale.
void open_market(Staging& staging, std::list<TestVenue>& venues, u32 count) {
  const std::array<std::pair<const char*, Price>, 4> symbols{
      {{"BRK.A", 712'345 * kDollar}, {"LONGNAME", 585 * kDollar}, {"PENNY", 123'400'000}, {"F", 12 * kDollar}}};
  for (u32 place = 0; place < count; ++place) {
    TestVenue& venue =
        venues.emplace_back(venue_named(fmt::format("VENUE-{:02}", place), Origin::kSimulated, 10 * kHour, 32));
    venue.info.messages_lost = 123'456;
    Changes changes;
    for (u16 number = 0; number < 40; ++number) {
      changes.symbol(number, number < symbols.size() ? symbols[number].first : fmt::format("S{}", number));
    }
    venue.apply(changes);
    staging.join(venue);
  }
  for (u32 step = 0; step < 150; ++step) {
    TestVenue& venue = *std::next(venues.begin(), step % count);
    venue.info.time = 10 * kHour + step * 300 * kMillisecond;
    Changes changes;
    for (u16 number = 0; number < 4; ++number) {
      const Price price = symbols[number].second;
      const Price tick = stage::tick_near(price);
      const u64 shares = (step % 7 + 1) * (price < kDollar ? 140'000'000 : 900 / (number + 1));
      changes.levels.push_back({number, kBid, {price - (1 + step % 30) * tick, shares, 1}});
      changes.levels.push_back({number, kAsk, {price + (1 + step % 29) * tick, shares, 1}});
      changes.trades.push_back(
          {.time = venue.info.time, .price = price + step % 9 * tick, .shares = shares, .symbol = number});
    }
    if (step == 60) staging.board.reconsider();
    staging.update(venue, changes);
    staging.board.refresh(0);
  }
  venues.back().info.state = State::kStale;
  staging.update(venues.back(), {});
}

void expect_legible(const Drawn& drawn, const stage::Scene& scene, const Hanging& hanging) {
  const stage::Sheet& sheet = scene.sheet;
  const double pixel_m = 55 * 0.0254 / std::hypot(1920, 1080);
  const std::vector<Word> words = drawn.words();
  EXPECT_EQ(drawn.dropped, 0);
  EXPECT_GT(scene.pane_count, 0);
  EXPECT_THAT(drawn.text(stage::kAlarm),
              testing::AnyOf(testing::HasSubstr("1 MISSING"), testing::HasSubstr("waiting for")));
  EXPECT_THAT(drawn.text(), testing::AllOf(testing::HasSubstr("SIMULATED"), testing::HasSubstr("NY"),
                                           testing::HasSubstr(fmt::format("VENUE-{:02} STALE", hanging.venues - 1))));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& [text, box, colour] = words[i];
    ASSERT_TRUE(box.right <= sheet.width && box.bottom <= sheet.height) << text;
    ASSERT_TRUE(sheet.across.spare(box.left, box.width()) && sheet.down.spare(box.top, box.height())) << text;
    ASSERT_GE((box.height() + 0.5) * pixel_m, hanging.display.distance_m / 150) << text;
    for (const Word& other : std::span(words).first(i)) {
      ASSERT_TRUE(box.left >= other.box.right || other.box.left >= box.right || box.top >= other.box.bottom ||
                  other.box.top >= box.bottom)
          << text << " overlaps " << other.text;
    }
  }
  for (const stage::Pane& pane : std::span(scene.panes).first(scene.pane_count)) {
    EXPECT_TRUE(std::ranges::any_of(words,
                                    [&](const Word& word) {
                                      return word.text == "STALE" && word.box.left > pane.box.left &&
                                             word.box.right < pane.box.right && word.box.top > pane.box.top &&
                                             word.box.bottom < pane.box.bottom;
                                    }))
        << "view " << static_cast<int>(pane.view) << " has no tag";
  }
}

// Every point below the strip is on a pane, or in the gap beside one.
void expect_filled(const stage::Scene& scene) {
  const stage::Sheet& sheet = scene.sheet;
  const int gap = sheet.padding() + sheet.across.gap + 2;
  for (int y = scene.strip.box.bottom + gap; y < sheet.height; y += sheet.height / 23) {
    for (int x = 0; x < sheet.width; x += sheet.width / 47) {
      ASSERT_TRUE(std::ranges::any_of(std::span(scene.panes).first(scene.pane_count),
                                      [&](const stage::Pane& pane) { return pane.box.inset(-gap).holds(x, y); }))
          << "nothing is at " << x << ", " << y;
    }
  }
}

class Legibility : public OnBackend {};

TEST_P(Legibility, TextIsWholeApartLargeEnoughAndClearOfBezelsAndBothBackendsAgree) {
  for (const Hanging& hanging : kHangings) {
    std::array<std::list<TestVenue>, 2> venues;
    std::array stagings{Staging(backend()), Staging({})};
    for (std::size_t i = 0; i < stagings.size(); ++i) {
      stagings[i].canvas = hanging.canvas;
      stagings[i].display = hanging.display;
      stagings[i].still = false;
      stagings[i].unreached = {"127.0.0.1:7000"};
      open_market(stagings[i], venues[i], hanging.venues);
    }
    for (const std::string_view name : kPresetNames) {
      SCOPED_TRACE(
          fmt::format("{} at {}x{} with {} venues", name, hanging.canvas.width, hanging.canvas.height, hanging.venues));
      for (Staging& staging : stagings) staging.board.use_layout(*preset_named(name));
      const Drawn drawn = stagings[0].draw();
      expect_legible(drawn, stagings[0].scene, hanging);
      expect_filled(stagings[0].scene);
      EXPECT_TRUE(drawn == stagings[1].draw());
    }
  }
}

TEST_P(Legibility, FromTenMetresAHeatmapHasAPriceBesidesTheLast) {
  for (Price cents = 0; cents < 20; ++cents) {
    Staging staging(backend());
    staging.canvas = {5820, 3300};
    staging.display = {.panels = {3, 3}, .bezel = 30, .distance_m = 10};
    staging.board.use_layout(*preset_named("focus"));
    TestVenue venue = venue_named("ONE");
    const Price bid = 163 * kDollar + cents * kDollar / 100;
    Changes changes = Changes().symbol(1, "ABC");
    changes.levels = {{1, kBid, {bid, 1, 1}}, {1, kAsk, {bid + kDollar * 3 / 10, 1, 1}}};
    changes.trades = {{.time = venue.info.time, .price = bid, .shares = 1, .symbol = 1}};
    venue.apply(changes);
    staging.join(venue);
    const Drawn drawn = staging.draw();
    const stage::Primitive grid = drawn.grids.at(0);
    const auto is_price = [&](const Word& word) {
      return word.colour == stage::kQuietInk && word.box.left > grid.x1 &&
             word.box.right < staging.scene.panes[0].box.right && word.box.top >= grid.y0 && word.box.bottom <= grid.y1;
    };
    EXPECT_TRUE(std::ranges::any_of(drawn.words(), is_price)) << cents;
  }
}

DW_TEST_ON(Legibility, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
