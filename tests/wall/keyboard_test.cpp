// From keys to what is drawn, without a window.
#include <gmock/gmock.h>

#include "tests/support/staging.hpp"
#include "wall/layout/overlay.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

class AtTheDesk : public testing::Test {
 protected:
  AtTheDesk() {
    venue.apply(Changes().symbol(1, "ABC").trade(1, 1, 9).symbol(2, "ABD").trade(2, 1, 5).symbol(3, "H1"));
    staging.join(venue);
    staging.draw();
  }

  std::vector<std::string> shown_after(const std::string& keys) {
    for (const char key : keys) keyboard.press(key, 0);
    staging.draw();
    return staging.board.shown();
  }

  std::string overlay(Nanos now = 0) {
    std::string letters;
    for (const stage::Primitive& primitive : draw_overlay(keyboard, pointer, staging.board, now).primitives) {
      if (primitive.shape >= ' ') letters += static_cast<char>(primitive.shape);
    }
    return letters;
  }

  TestVenue venue = venue_named("ONE");
  Staging staging{{}};
  Selection selection{staging.board, {}};
  Keyboard keyboard{staging.board, selection};
  Pointer pointer{staging.board, keyboard, nullptr};
};

TEST_F(AtTheDesk, ANumberZoomsToItsPaneAndZeroComesBack) {
  EXPECT_THAT(shown_after("1"), ElementsAre("ABC"));
  EXPECT_THAT(shown_after("2"), ElementsAre("ABD"));
  EXPECT_THAT(shown_after("0"), ElementsAre("ABC", "ABD"));
  EXPECT_THAT(shown_after("3"), ElementsAre("ABC", "ABD"));
  EXPECT_EQ(overlay(), "");
}

TEST_F(AtTheDesk, LStepsThroughThePresets) {
  for (const char* name : {"grid", "market", "focus", "watch", "desk", "far", "floor"}) {
    shown_after("l");
    EXPECT_EQ(staging.board.layout_name(), name);
  }
}

TEST_F(AtTheDesk, SearchOffersMatchesAndTakesOnlyARealSymbol) {
  shown_after("/ab");
  EXPECT_EQ(overlay(), "/AB_ABCEnterABD");
  EXPECT_THAT(shown_after("x\n"), ElementsAre("ABC", "ABD"));
  EXPECT_EQ(overlay(), "/ABX_Nosuchsymbol");
  EXPECT_THAT(shown_after("\b\b\b\bh1\n"), ElementsAre("H1"));
  EXPECT_EQ(overlay(), "");
}

TEST_F(AtTheDesk, APauseSaysHowLongItHasLasted) {
  shown_after(" ");
  EXPECT_THAT(overlay(42 * kSecond), testing::StartsWith("PAUSED42s"));
  shown_after("1");
  EXPECT_EQ(overlay(), "");
}

TEST_F(AtTheDesk, EscapeBacksOutOneStepAtATime) {
  shown_after("1 ?");
  EXPECT_THAT(overlay(), testing::AllOf(testing::HasSubstr("Searchforasymbol"), testing::EndsWith("Ctrl+QClose")));
  shown_after({kEscapeKey});
  EXPECT_EQ(overlay(), "PAUSED0sSpaceresumes");
  EXPECT_THAT(shown_after({kEscapeKey}), ElementsAre("ABC"));
  EXPECT_THAT(shown_after({kEscapeKey}), ElementsAre("ABC", "ABD"));
}

}  // namespace
}  // namespace depthwall::test
