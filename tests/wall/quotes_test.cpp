// The quote board.
#include <fmt/core.h>

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Quotes : public OnBackend {
 protected:
  void SetUp() override {
    OnBackend::SetUp();
    if (IsSkipped()) return;
    staging = std::make_unique<Staging>(backend());
    staging->show_only("quotes");
    first.apply(
        Changes().symbol(1, "ABC").prior_close(1, 10).level(1, kBid, 10, 5).level(1, kAsk, 14, 5).trade(1, 11, 300));
    second.apply(
        Changes().symbol(7, "ABC").level(7, kBid, 12, 5).trade(7, 12, 20, 10 * kHour + kMinute).symbol(8, "IDLE"));
    first.info.time = second.info.time = 10 * kHour + 90 * kSecond;
    staging->join(first);
    staging->join(second);
  }

  // Left to right.
  std::string row_of(const std::string& symbol) {
    const Drawn drawn = staging->draw();
    std::map<int, std::string> words;
    for (const Word& word : drawn.words()) {
      if (word.middle() == drawn.word(symbol).middle()) words[word.box.left] = word.text;
    }
    std::string row;
    for (const auto& [left, text] : words) row += (row.empty() ? "" : " ") + text;
    return row;
  }

  TestVenue first = venue_named("ONE");
  TestVenue second = venue_named("TWO");
  std::unique_ptr<Staging> staging;
};

TEST_P(Quotes, HaveARowForEachNameOfTheWatchlistMergedOverItsVenues) {
  staging->board.show({"TYPO", "abc", "IDLE"});
  EXPECT_EQ(row_of("ABC"), "ABC 12.00 30s +20.00% 12.00 14.00 320");
  EXPECT_EQ(row_of("IDLE"), "IDLE - - -");
  EXPECT_EQ(row_of("TYPO"), "TYPO unlisted");
  const Drawn drawn = staging->draw();
  EXPECT_LT(drawn.word("TYPO").middle(), drawn.word("ABC").middle());
  const std::vector<stage::Primitive> spark = drawn.shapes_of(stage::kLine, stage::kRising);
  ASSERT_EQ(spark.size(), stage::kSparkPoints - 1);
  EXPECT_GT(spark.front().y0, spark.back().y1);
  EXPECT_EQ(std::ranges::find_if(spark, [](const auto& line) { return line.y0 != line.y1; }) - spark.begin(), 20)
      << "it rises two thirds of the way along";
}

TEST_P(Quotes, AVenueInDoubtSetsNoPriceAndIsNamedInTheVeryNextPicture) {
  staging->board.show({"ABC", "IDLE"});
  staging->draw();
  staging->update(second, Changes().symbol(7, "ABC", true));
  EXPECT_EQ(row_of("ABC"), "ABC 12.00 30s +20.00% 10.00 14.00 320+ INCOMP");
  first.info.state = State::kStale;
  staging->update(first, Changes());
  EXPECT_THAT(row_of("ABC"), testing::EndsWith("STALE"));
  EXPECT_EQ(staging->draw().word("+20.00%").colour, stage::kQuietInk);
  EXPECT_THAT(staging->draw().shapes_of(stage::kLine, stage::kRising), testing::IsEmpty());
}

TEST_P(Quotes, InANarrowPaneAStateTakesThePlaceOfTheChange) {
  staging->board.use_layout(parse_layout("[[pane]]\nview = 'quotes'\nat = [0, 0, 3, 12]", "f"));
  staging->update(first, Changes().symbol(1, "ABC", false, true));
  EXPECT_EQ(row_of("ABC"), "ABC 12.00 30s HALTED 320");
}

TEST_P(Quotes, ALongListTurnsItsPagesAndSaysWhatItLeavesOut) {
  std::vector<std::string> names{"ABC"};
  while (names.size() < 200) names.push_back(fmt::format("S{}", names.size() + 1));
  staging->still = false;
  staging->board.show(names);
  std::set<std::string> seen;
  for (int page = 0; page < 3; ++page, staging->now += 10 * kSecond) {
    const Drawn drawn = staging->draw();
    EXPECT_THAT(drawn.text(), HasSubstr(" of 200"));
    for (const Word& word : drawn.words()) seen.insert(word.text);
  }
  EXPECT_EQ(std::ranges::count_if(names, [&](const std::string& name) { return seen.contains(name); }),
            stage::kQuotesMax);
  EXPECT_THAT(staging->board.market().interest().symbols, testing::Contains("S100"));
  EXPECT_THAT(staging->board.market().interest().wide, Not(testing::Contains("S100")));
}

TEST_P(Quotes, AreTheDefaultForALongWatchlistAndListTheMostActiveWithoutOne) {
  EXPECT_THAT(staging->text(),
              AllOf(HasSubstr("QUOTES most active vs close"), HasSubstr("ABC"), Not(HasSubstr("IDLE"))));
  staging->board.use_layout(std::nullopt);
  staging->board.show({"ABC", "B", "C", "D", "E", "F", "G", "H", "IDLE"});
  EXPECT_THAT(staging->text(), AllOf(HasSubstr("QUOTES"), HasSubstr("IDLE")));
}

DW_TEST_ON(Quotes, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
