// Channels and lines that do not belong to a venue, and real ones that come late.
#include "tests/support/strays_rig.hpp"

namespace depthwall::test {
namespace {

TEST(CrossedLines, ChannelsThatEachHeardAnotherMarketFirstAreMarked) {
  LinesRig rig({}, Feed::kPillar, 2, 2);
  for (u32 id = 1; id <= 20; ++id) {
    for (const Line line : {kLineA, kLineB}) {
      for (const u8 channel : {0, 1}) {
        const u32 index = 100 * channel + id;
        const Line on = channel == 0 ? line : static_cast<Line>(1 - line);
        rig.deliver(pillar_packet(id, Messages{Pillar{index, std::to_string(index)}.mapping(4, on)}), on, channel);
      }
      rig.wait(kSecond / 4);
    }
  }
  EXPECT_THAT(rig.ingest.channels(rig.now),
              testing::ElementsAre(ChannelStatus{0, State::kIncomplete}, ChannelStatus{1, State::kIncomplete}));
}

// The feeds whose packets name their channel.
class StrayChannels : public StraysRig {
 protected:
  [[nodiscard]] Bytes on_channel(u8 channel, u64 sequence, const std::string& stock = "ABC") const {
    const Bytes add = feed == Feed::kPitch ? Pitch{stock}.add(sequence, 'B', 1, 5000)
                                           : DeepPlus{{.stock = stock}}.add(sequence, 'B', 1, 5000);
    return packet_of(feed, sequence, {&add, 1}, channel);
  }
};

TEST_P(StrayChannels, AForeignOneOrOneAboveTheLimitIsCountedAndHarmsNothing) {
  flow(10);
  for (const Line line : kBothLines) deliver(on_channel(6, 1), line);
  for (u64 sequence = 900; sequence < 905; ++sequence) deliver(on_channel(7, sequence));
  deliver(on_channel(99, 1));
  idle(3);
  expect_unharmed();
  EXPECT_EQ(std::tuple(ingest.sequencer().strays().of_foreign_channels(), ingest.sequencer().channels().size()),
            std::tuple(8, 1));
  EXPECT_EQ(ingest.totals().anomalies, AnomalyCounts{});
}

TEST_P(StrayChannels, AForeignOneThatCameFirstLeavesOnceTheOthersHaveOutlastedIt) {
  for (const u64 sequence : {1, 900}) {
    LinesRig rig({}, feed);
    rig.deliver(on_channel(6, sequence, "XYZ"));
    for (u64 id = 1; id <= 5; ++id) {
      rig.deliver(packet(id, id));
      rig.wait(kSecond);
    }
    EXPECT_EQ(std::tuple(rig.state(), rig.ingest.totals().sequence), std::tuple(State::kLive, 5));
    for (const FullBook& book : rig.ingest.engine().books()) EXPECT_EQ(book.sides[kBid].empty(), book.name == "XYZ");
  }
}

TEST_P(StrayChannels, OneThatOnlyAWrongLineCarriesStaysOut) {
  for (u64 id = 1; id <= 20; ++id, ++next) {
    deliver(packet(id, id));
    wait(kSecond / 4);
    deliver(on_channel(6, id, "XYZ"), kLineB);
    deliver(other(id, id), kLineB);
  }
  expect_unharmed();
  EXPECT_EQ(ingest.sequencer().channels().size(), 1);
}

TEST_P(StrayChannels, OnePacketIsNotBelievedJustAfterALateJoinEither) {
  deliver(packet(500, 504));
  deliver(on_channel(6, 900));
  EXPECT_EQ(ingest.sequencer().channels().size(), 1);
}

TEST_P(StrayChannels, AFewThatHappenToRiseAreNoChannelButALossyOneIs) {
  flow(10);
  for (const u64 sequence : {1, 1, 5, 9, 13}) deliver(on_channel(6, sequence, "XYZ"));
  EXPECT_EQ(ingest.sequencer().channels().size(), 1);
  deliver(on_channel(6, 17, "XYZ"));
  EXPECT_EQ(ingest.sequencer().channels().size(), 2);
}

TEST_P(StrayChannels, OneThatOpensWithTheOthersNeedsBothLines) {
  flow(1);
  deliver(on_channel(3, 1, "XYZ"), kLineB);
  EXPECT_EQ(ingest.sequencer().channels().size(), 1);
  deliver(on_channel(3, 1, "XYZ"), kLineA);
  EXPECT_EQ(ingest.sequencer().channels().size(), 2);
}

TEST_P(StrayChannels, ARealOneThatOpensLateLosesNothing) {
  flow(10);
  for (const u64 sequence : {1, 2}) {
    for (const Line line : kBothLines) deliver(on_channel(6, sequence, "XYZ"), line);
  }
  EXPECT_EQ(std::tuple(state(), ingest.totals().sequence, ingest.sequencer().strays().total()),
            std::tuple(State::kLive, 52, 0));
}

TEST_P(StrayChannels, ARealOneIsNotHeldUpByAnEarlierPacketFromFurtherOn) {
  flow(10);
  for (const u64 sequence : {900, 1, 2}) deliver(on_channel(6, sequence, "XYZ"));
  for (const u64 sequence : {1, 2}) deliver(on_channel(6, sequence, "XYZ"), kLineB);
  EXPECT_EQ(std::tuple(state(), ingest.totals().sequence, ingest.sequencer().strays().total()),
            std::tuple(State::kLive, 52, 1));
}

INSTANTIATE_TEST_SUITE_P(Of, StrayChannels, testing::Values(Feed::kPitch, Feed::kIexDeepPlus),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace depthwall::test
