// Prior closes and auction imbalances, from a feed's bytes to a venue's image.
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Notices : public OnBackend {
 protected:
  Itch abc;
  Deep deep;
};

TEST_P(Notices, AnItchImbalanceKeepsEveryFieldAndLeavesTheBookAndTapeAlone) {
  EngineRig rig(GetParam());
  const FullBook book =
      rig.run({abc.add(1, 'B', 100, 5000), abc.imbalance('C', 5'000'000'000, 6'000'000'000, 'S', 12'345)});
  const Imbalance expected{2, abc.time, 1'234'500'000, 5'000'000'000, 6'000'000'000, kAsk, Auction::kClosing, 1};
  EXPECT_EQ(rig.published("ABC").notices().imbalance, expected);
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 100, 1)));
  EXPECT_THAT(rig.tape, IsEmpty());
}

TEST_P(Notices, DeepGivesAPriorCloseAndAnImbalance) {
  EngineRig rig(GetParam(), small_engine(Feed::kIexDeep));
  rig.run({deep.directory(98'700), deep.auction('O', 700, 300, 'B', 99'000)});
  EXPECT_EQ(rig.published("ABC").notices().prior_close, 9'870'000'000);
  EXPECT_EQ(rig.published("ABC").notices().imbalance,
            (Imbalance{2, deep.unix_time, 9'900'000'000, 700, 300, kBid, Auction::kOpening, 1}));
}

TEST_P(Notices, WithNoDirectionNothingIsLeftOver) {
  const auto expect_balanced = [](EngineRig& rig, const Bytes& message) {
    rig.run({message});
    const Imbalance& imbalance = rig.published("ABC").notices().imbalance;
    EXPECT_EQ(std::tuple(imbalance.sequence, imbalance.shares, imbalance.paired, imbalance.auction),
              std::tuple(rig.next_sequence - 1, 0, 7, Auction::kOther));
  };
  EngineRig itch(GetParam());
  itch.run({abc.directory()});
  for (const auto& [auction, direction] : {std::pair{'H', 'N'}, {'A', 'O'}, {'H', 'P'}})
    expect_balanced(itch, abc.imbalance(auction, 7, 9, direction, 1));
  EngineRig iex(GetParam(), small_engine(Feed::kIexDeep));
  for (const char auction : {'I', 'H', 'V'}) expect_balanced(iex, deep.auction(auction, 7, 9, 'N', 1));
}

TEST_P(Notices, TheLastOfManyStandsAndTradesBetweenThemAreKept) {
  constexpr u64 kEach = 1500;
  Messages messages;
  for (u64 n = 1; n <= kEach; ++n)
    messages.insert(messages.end(), {abc.imbalance('C', 0, n, 'B', 1), abc.hidden(1, 1, n)});
  EngineRig rig(GetParam());
  rig.run(messages);
  EXPECT_EQ(rig.published("ABC").notices().imbalance.shares, kEach);
  EXPECT_EQ(rig.published("ABC").volume(), kEach);
}

TEST_P(Notices, OneThatCannotBeReadIsCountedAndHarmless) {
  EngineRig itch(GetParam());
  EXPECT_FALSE(
      itch.run({abc.directory(), abc.imbalance('?', 1, 1, 'B', 1), abc.imbalance('C', 1, 1, '?', 1)}).incomplete);
  EXPECT_EQ(itch.published("ABC").notices().imbalance, Imbalance{});
  EXPECT_EQ(itch.published("ABC").notices().prior_close, 0);
  EXPECT_EQ(itch.count(Anomaly::kUnlistedCode), 2);

  EngineRig iex(GetParam(), small_engine(Feed::kIexDeep));
  const FullBook book =
      iex.run({deep.directory(UINT64_MAX), deep.auction('?', 1, 1, 'B', 1), deep.auction('C', 1, 1, '?', 1),
               deep.auction('C', 1, 1, 'B', UINT64_MAX), Deep{""}.auction('C', 1, 1, 'B', 1)});
  EXPECT_FALSE(book.incomplete || iex.totals.anomalies.make_venue_suspect());
  EXPECT_EQ(iex.published("ABC").notices().imbalance, Imbalance{});
  EXPECT_EQ(iex.published("ABC").notices().prior_close, 0);
  EXPECT_EQ(iex.count(Anomaly::kUnlistedCode), 5);
}

TEST_P(Notices, NoneComesFromAfterTheTimeAskedFor) {
  EngineConfig early = small_engine();
  early.until = abc.time - 1;
  EngineRig rig(GetParam(), early);
  rig.run({abc.directory(), abc.imbalance('C', 1, 1, 'B', 1)});
  EXPECT_EQ(rig.published("ABC").notices().imbalance, Imbalance{});
}

TEST_P(Notices, ACrossEndsTheImbalancesBeforeItButNotThoseAfter) {
  EngineRig rig(GetParam());
  const Bytes cross = abc.start('Q').big(8, 100).text("ABC", 8).big(4, 5000).big(8, 1).letter('C');
  rig.run({abc.directory(), abc.imbalance('C', 1, 5, 'B', 1), cross});
  EXPECT_EQ(rig.published("ABC").notices().imbalance.shares, 0);
  rig.run({cross, abc.imbalance('C', 1, 6, 'B', 1)});
  EXPECT_EQ(rig.published("ABC").notices().imbalance.shares, 6);
}

DW_TEST_ON(Notices, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
