// A message is too short only if it lacks a field that is read, and no decoder reads past a message's end.
#include "feeds/decode.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

using MessageLengths = OnBackend;

Bytes cut_to(Bytes pitch_message, u8 length) {
  pitch_message.resize(length);
  pitch_message[0] = length;
  return pitch_message;
}

TEST_P(MessageLengths, AnAddWithoutItsLastFlagIsAppliedAndOneWithoutItsPriceIsNot) {
  EngineRig rig(GetParam(), small_engine(Feed::kPitch));
  const FullBook book = rig.run({cut_to(Pitch().add_expanded(1, 'B', 7, 5000), 40)});
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 7, 1)));
  EXPECT_EQ(rig.count(Anomaly::kShortened), 1);
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{});
  rig.run({cut_to(Pitch().add_expanded(2, 'B', 7, 5000), 34)});
  EXPECT_EQ(rig.count(Anomaly::kTruncatedMessage), 1);
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet::of(0));
}

DW_TEST_ON(MessageLengths, "cpu", "gpu", "shuffled", "streamed");

auto read_fields(Feed feed, const Bytes& bytes, u32 length) {
  const Message m = decode(feed, bytes.data(), length);
  return std::tuple(m.action, m.side, m.halted, m.time, m.name, m.order, m.other_id, m.price, m.shares, m.symbol,
                    m.symbol_index, m.remaining, m.is_test, m.market, m.decimals, m.clock, m.auction, m.trade_kind);
}

TEST(Decoders, WhatFollowsAMessageNeverChangesItsMeaning) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep, Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar}) {
    const u32 type_at = feed == Feed::kPillar ? 2 : feed == Feed::kPitch ? 1 : 0;
    for (u32 type = 0; type < 256; ++type) {
      for (u32 length = 4; length < 96; ++length) {
        Bytes one(128, 'B');
        one[type_at] = type;
        if (feed == Feed::kPillar) one[3] = 0;
        Bytes other = one;
        std::fill(other.begin() + length, other.end(), 'T');
        ASSERT_TRUE(read_fields(feed, one, length) == read_fields(feed, other, length))
            << name_of(feed) << " type " << type << " of " << length << " bytes";
      }
    }
  }
}

TEST(Decoders, PillarsExtremeAndRegulatoryImbalancesAreOfTheClose) {
  for (const char type : {'C', 'P', 'R'}) {
    Fields fields = Pillar().stamped(105).little(4, 5000).little(4, 7).little(4, 9).little(6, 0);
    const Bytes bytes = Pillar::sized(fields.letter(type).letter('B').little(27, 0));
    const Message message = decode(Feed::kPillar, bytes.data(), bytes.size());
    EXPECT_EQ(std::pair(message.auction, message.shares), std::pair(Auction::kClosing, u64{9})) << type;
  }
}

}  // namespace
}  // namespace depthwall::test
