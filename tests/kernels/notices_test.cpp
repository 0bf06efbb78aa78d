// Prior closes and auction imbalances, from a feed's bytes to a venue's image.
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::Field;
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
  const Notice expected{2, abc.time,         1'234'500, 5'000'000'000, 6'000'000'000, kAsk, NoticeKind::kImbalance,
                        1, Auction::kClosing};
  EXPECT_THAT(rig.notices, ElementsAre(expected));
  EXPECT_EQ(rig.published("ABC").imbalance, expected);
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 100, 1)));
  EXPECT_THAT(rig.tape, IsEmpty());
}

TEST_P(Notices, DeepGivesAPriorCloseAndAnImbalance) {
  EngineRig rig(GetParam(), small_engine(Feed::kIexDeep));
  const FullBook book = rig.run({deep.directory(98'700), deep.auction('O', 700, 300, 'B', 99'000)});
  EXPECT_EQ(rig.published("ABC").prior_close, 9'870'000);
  EXPECT_EQ(rig.published("ABC").imbalance, (Notice{2, deep.unix_time, 9'900'000, 700, 300, kBid,
                                                    NoticeKind::kImbalance, book.symbol, Auction::kOpening}));
}

TEST_P(Notices, WithNoDirectionNothingIsLeftOver) {
  EngineRig itch(GetParam());
  itch.run({abc.directory(), abc.imbalance('H', 7, 9, 'N', 1), abc.imbalance('A', 7, 9, 'O', 1),
            abc.imbalance('H', 7, 9, 'P', 1)});
  const auto balanced =
      testing::AllOf(Field(&Notice::imbalance, 0), Field(&Notice::paired, 7), Field(&Notice::auction, Auction::kOther));
  EXPECT_THAT(itch.notices, ElementsAre(balanced, balanced, balanced));
  EngineRig iex(GetParam(), small_engine(Feed::kIexDeep));
  iex.run({deep.auction('I', 7, 9, 'N', 1), deep.auction('H', 7, 9, 'N', 1), deep.auction('V', 7, 9, 'N', 1)});
  EXPECT_THAT(iex.notices, ElementsAre(balanced, balanced, balanced));
}

TEST_P(Notices, TheLastOfManyStandsAndTradesBetweenThemAreKept) {
  constexpr u64 kEach = 1500;
  Messages messages;
  for (u64 n = 1; n <= kEach; ++n)
    messages.insert(messages.end(), {abc.imbalance('C', 0, n, 'B', 1), abc.hidden(1, 1, n)});
  EngineRig rig(GetParam());
  rig.run(messages);
  ASSERT_EQ(rig.notices.size(), kEach);
  for (u64 n = 1; n <= kEach; ++n) ASSERT_EQ(rig.notices[n - 1].imbalance, n);
  EXPECT_EQ(rig.published("ABC").imbalance, rig.notices.back());
  EXPECT_EQ(rig.published("ABC").volume, kEach);
}

TEST_P(Notices, OneThatCannotBeReadIsCountedAndHarmless) {
  EngineRig itch(GetParam());
  EXPECT_FALSE(
      itch.run({abc.directory(), abc.imbalance('?', 1, 1, 'B', 1), abc.imbalance('C', 1, 1, '?', 1)}).incomplete);
  EXPECT_THAT(itch.notices, IsEmpty());
  EXPECT_EQ(itch.count(Anomaly::kUnlistedCode), 2);

  EngineRig iex(GetParam(), small_engine(Feed::kIexDeep));
  const FullBook book =
      iex.run({deep.directory(UINT64_MAX), deep.auction('?', 1, 1, 'B', 1), deep.auction('C', 1, 1, '?', 1),
               deep.auction('C', 1, 1, 'B', UINT64_MAX), Deep{""}.auction('C', 1, 1, 'B', 1)});
  EXPECT_FALSE(book.incomplete || iex.totals.anomalies.make_venue_suspect());
  EXPECT_THAT(iex.notices, IsEmpty());
  EXPECT_EQ(iex.count(Anomaly::kUnlistedCode), 5);
}

TEST_P(Notices, NoneComesFromAfterTheTimeAskedForOrAtDepthZero) {
  EngineConfig early = small_engine();
  early.until = abc.time - 1;
  EngineConfig unpublished = small_engine();
  unpublished.depth = 0;
  for (const EngineConfig& config : {early, unpublished}) {
    EngineRig rig(GetParam(), config);
    rig.run({abc.directory(), abc.imbalance('C', 1, 1, 'B', 1)});
    EXPECT_THAT(rig.notices, IsEmpty());
  }
}

DW_TEST_ON(Notices, "cpu", "shuffled", "gpu");

}  // namespace
}  // namespace depthwall::test
