// The market's treemap.
#include <fmt/core.h>

#include <numeric>
#include <random>

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using stage::Box;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

double area_of(const Box& box) { return 1.0 * box.width() * box.height(); }

TEST(Treemaps, CoverTheirBoxOnceWithAreasInProportion) {
  const Box whole{10, 20, 410, 320};
  for (const u32 seed : {1, 2, 3}) {
    std::mt19937 random(seed);
    std::vector<double> weights(std::size_t{20} * seed);
    for (double& weight : weights) weight = random() % 8 == 0 ? 0 : std::pow(1.0 + random() % 30, 2);
    std::ranges::sort(weights, std::greater());
    const std::vector<TreemapStrip> strips = plan_strips(weights, whole);
    weights[3] *= 2;
    const std::vector<Box> boxes = place_strips(strips, weights, whole);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      EXPECT_NEAR(area_of(boxes[i]), area_of(whole) * weights[i] / total, boxes[i].width() + boxes[i].height() + 1)
          << "seed " << seed;
    }
    EXPECT_LT(std::max(boxes[0].width(), boxes[0].height()), 3 * std::min(boxes[0].width(), boxes[0].height()));
    for (int y = whole.top; y < whole.bottom; y += 13) {
      for (int x = whole.left; x < whole.right; x += 7)
        ASSERT_EQ(std::ranges::count_if(boxes, [&](const Box& box) { return box.holds(x, y); }), 1) << "seed " << seed;
    }
  }
}

class Map : public OnBackend {
 protected:
  void open(const Changes& changes, const std::string& settings = "") {
    staging = std::make_unique<Staging>(backend());
    staging->still = false;
    staging->show_only("map", settings);
    venue.apply(changes);
    staging->join(venue);
  }

  Drawn after(const Changes& changes) {
    staging->update(venue, changes);
    staging->board.refresh(staging->now += kSecond);
    return staging->draw();
  }

  Box tile_of(const std::string& symbol) {
    const Word word = staging->draw().word(symbol);
    const std::optional<Overview::Pick> pick =
        staging->board.overview().pick(staging->scene, 0, word.box.left, word.middle());
    if (!pick || pick->symbol != symbol) throw std::runtime_error(symbol + " is not on its own tile");
    return pick->box;
  }

  static Changes market() {
    Changes changes;
    changes.symbol(1, "BIG")
        .prior_close(1, 50)
        .trade(1, 100, 600)
        .symbol(2, "MID")
        .prior_close(2, 200)
        .trade(2, 100, 300);
    return changes.symbol(3, "LOW").trade(3, 100, 100).symbol(4, "IDLE").level(4, kBid, 1, 1);
  }

  TestVenue venue = venue_named("ONE");
  std::unique_ptr<Staging> staging;
};

TEST_P(Map, AreaIsValueTradedAndTheUntradedAreLeftOut) {
  open(market());
  const Drawn drawn = staging->draw();
  EXPECT_THAT(drawn.text(), AllOf(HasSubstr("1 up 1 down by value traded"), HasSubstr("BIG +100.00%"),
                                  HasSubstr("MID -50.00%"), Not(HasSubstr("IDLE"))));
  EXPECT_NEAR(area_of(tile_of("BIG")) / area_of(tile_of("LOW")), 6, 0.05);
  EXPECT_NEAR(area_of(tile_of("MID")) / area_of(tile_of("LOW")), 3, 0.05);
  EXPECT_EQ(drawn.shapes_of(stage::kRectangle, stage::with_alpha(stage::kRising, 0xA4)).at(0).x0, tile_of("BIG").left);
}

TEST_P(Map, AReferenceFileGivesSectorsAndMarketValues) {
  open(market(), "area = 'market-value'");
  EXPECT_THAT(staging->text(), HasSubstr("by value traded")) << "for want of the file";
  staging->board.overview().set_reference(
      parse_reference("Symbol,Sector,Shares\nBIG,Banks,10\nLOW,Banks,40\nMID,Mines,20\nIDLE,Oil,99\n", "f"));
  const Drawn drawn = staging->draw();
  EXPECT_THAT(drawn.text(), AllOf(HasSubstr("by market value"), HasSubstr("Banks Mines"), Not(HasSubstr("Oil"))));
  EXPECT_NEAR(area_of(tile_of("LOW")) / area_of(tile_of("BIG")), 4, 0.05);
  EXPECT_LE(std::max(tile_of("LOW").right, tile_of("BIG").right), drawn.word("Mines").box.left);
}

TEST_P(Map, CanBeConfinedToTheWatchlist) {
  open(market(), "watchlist = true");
  staging->board.show({"LOW", "MID"});
  EXPECT_THAT(staging->text(), AllOf(HasSubstr("MY MAP 0 up 1 down"), HasSubstr("LOW"), Not(HasSubstr("BIG"))));
}

TEST_P(Map, TilesKeepTheirPlacesAsOneOvertakesAnother) {
  open(market());
  const Box big = tile_of("BIG");
  after(Changes().trade(2, 100, 1));
  EXPECT_EQ(tile_of("BIG"), big) << "a small change moves no edge";
  after(Changes().trade(2, 100, 400));
  EXPECT_GT(area_of(tile_of("MID")), area_of(tile_of("BIG")));
  EXPECT_EQ(std::pair(tile_of("BIG").left, tile_of("BIG").top), std::pair(big.left, big.top));
  EXPECT_THAT(after(Changes().trade(4, 100, 500)).text(), HasSubstr("IDLE")) << "a large newcomer gets a tile at once";
}

TEST_P(Map, ATileInDoubtHasNoColourAndNoChange) {
  open(market());
  EXPECT_THAT(after(Changes().symbol(1, "BIG", true).symbol(2, "MID", false, true)).text(),
              AllOf(HasSubstr("0 up"), Not(HasSubstr("+100.00%")), HasSubstr("MID HALTED"), HasSubstr("LOW +0.00%")));
  after(Changes().symbol(1, "BIG"));
  venue.info.state = State::kStale;
  staging->update(venue, Changes());
  const Drawn drawn = staging->draw();
  EXPECT_THAT(drawn.text(), AllOf(Not(HasSubstr("+100.00%")), Not(HasSubstr("+0.00%"))));
  EXPECT_THAT(drawn.shapes_of(stage::kRectangle, stage::with_alpha(stage::kRising, 0xA4)), testing::IsEmpty());
}

TEST_P(Map, SymbolsTooSmallToSeeShareATileThatCountsThem) {
  Changes changes;
  for (u32 number = 0; number < 12'000; ++number)
    changes.symbol(number, fmt::format("S{}", number)).trade(number, 1, number < 3000 ? 10 : 1);
  open(changes);
  const Drawn drawn = staging->draw();
  EXPECT_EQ(drawn.dropped, 0);
  constexpr u32 kTiles = stage::kTilesMax - stage::kSectorsMax;
  EXPECT_EQ(drawn.shapes_of(stage::kRectangle, stage::with_alpha(stage::kQuietInk, 0x38)).size(), kTiles);
  EXPECT_THAT(drawn.text(), HasSubstr(fmt::format("{} more", 12'000 - kTiles)));
}

DW_TEST_ON(Map, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
