// Which panes a wall has and where, and how its venues are told apart.
#include <list>
#include <numeric>

#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using stage::View;

class Arranging : public testing::Test {
 protected:
  Arranging() {
    venue.apply(Changes().symbol(1, "TOP").trade(1, 9, 9).symbol(2, "NEXT").trade(2, 5, 5).symbol(3, "BRK.A"));
    staging.join(venue);
  }

  std::span<const stage::Pane> panes() {
    staging.draw();
    return std::span(staging.scene.panes).first(staging.scene.pane_count);
  }

  TestVenue venue = venue_named("ONE");
  Staging staging{{}};
};

TEST_F(Arranging, APinnedPaneKeepsItsSymbolAndOneWithNoneLeavesItsCellsButNotAGapThatWasMeant) {
  const auto pane = [](const std::string& symbol, const std::string& at) {
    return "[[pane]]\nview = 'ladder'\nsymbol = " + symbol + "\nat = " + at + "\n";
  };
  staging.board.use_layout(parse_layout(
      pane("1", "[0, 0, 3, 12]") + pane("'brk/a'", "[3, 0, 3, 12]") + pane("'TYPO'", "[6, 0, 3, 12]"), "f"));
  const std::span shown = panes();
  ASSERT_EQ(shown.size(), 2);
  EXPECT_EQ(staging.board.symbol_in(shown[0]), "TOP");
  EXPECT_EQ(staging.board.symbol_in(shown[1]), "BRK.A");
  EXPECT_NEAR(shown[1].box.left, 480, 10);
  EXPECT_NEAR(shown[1].box.right, 1440, 10);
}

TEST_F(Arranging, FromTenMetresNoLadderOrListMeetsABezel) {
  staging.canvas = {5820, 2190};
  staging.display = {.panels = {3, 2}, .bezel = 30, .distance_m = 10};
  for (const char* name : {"auto", "floor"}) {
    if (const Layout* preset = preset_named(name)) staging.board.use_layout(*preset);
    for (const stage::Pane& pane : panes()) {
      if (pane.view == View::kHeatmap || pane.view == View::kCandles || pane.view == View::kMap) continue;
      EXPECT_TRUE(staging.scene.sheet.across.spare(pane.box.left, pane.box.width())) << name;
      EXPECT_TRUE(staging.scene.sheet.down.spare(pane.box.top, pane.box.height())) << name;
    }
    EXPECT_EQ(staging.board.layout_name(), std::string(name) == "auto" ? "far" : name);
  }
}

TEST_F(Arranging, AtADesk4KShowsMore) {
  const std::size_t before = panes().size();
  staging.canvas = {3840, 2160};
  EXPECT_GT(panes().size(), before);
  EXPECT_GT(staging.scene.sheet.width / staging.scene.sheet.type.advance, 200);
  staging.display.is_at_desk = false;
  EXPECT_EQ(panes().size(), before);
}

TEST_F(Arranging, EachVenueHasALetterOfItsOwn) {
  std::list<TestVenue> more;
  for (const char* name : {"XNAS", "XNYS", "ONE2"}) staging.join(more.emplace_back(venue_named(name)));
  staging.draw();
  std::string letters;
  for (u32 place = 0; place < 4; ++place) letters += staging.scene.venues[place].letter;
  EXPECT_EQ(letters, "ONXY");
}

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

Triple product(const Matrix& matrix, const Triple& vector) {
  Triple out{};
  for (std::size_t row = 0; row < 3; ++row)
    out[row] = std::clamp(std::inner_product(vector.begin(), vector.end(), matrix[row].begin(), 0.0), 0.0, 1.0);
  return out;
}

// CIELAB, of an sRGB colour as an eye sees it.
Triple seen(stage::Colour colour, const Matrix& eye) {
  Triple light{};
  for (std::size_t i = 0; i < 3; ++i)
    light[i] = std::pow(((colour >> (24 - 8 * i) & 255) / 255.0 + 0.055) / 1.055, 2.4);
  // NOLINTNEXTLINE(modernize-use-std-numbers): 0.4339 is near log10(e) by chance.
  constexpr Matrix kToWhite{{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}};
  const auto [x, y, z] = product(kToWhite, product(eye, light));
  return {116 * std::cbrt(y), 500 * (std::cbrt(x) - std::cbrt(y)), 200 * (std::cbrt(y) - std::cbrt(z))};
}

// The matrices are Machado, Oliveira and Fernandes's (2009), for no cones of one kind. A distance of 2 is just seen.
TEST(VenueColours, AreFarApartToTheColourBlind) {
  for (const Matrix& eye :
       {Matrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        Matrix{{{0.1523, 1.0526, -0.2049}, {0.1145, 0.7863, 0.0992}, {-0.0039, -0.0481, 1.052}}},
        Matrix{{{0.3673, 0.8606, -0.228}, {0.2801, 0.6725, 0.0474}, {-0.0118, 0.0429, 0.9689}}},
        Matrix{{{1.2555, -0.0767, -0.1788}, {-0.0784, 0.9308, 0.1476}, {0.0047, 0.6914, 0.3039}}}}) {
    for (u32 one = 0; one < stage::kVenueColours; ++one) {
      for (u32 other = 0; other < one; ++other) {
        const Triple a = seen(stage::venue_colour(one), eye);
        const Triple b = seen(stage::venue_colour(other), eye);
        EXPECT_GT(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 25) << one << " and " << other;
      }
    }
  }
}

}  // namespace
}  // namespace depthwall::test
