// A venue of several channels: what a fault on one does to the others, all the way to a subscriber.
#include "aggregator/consolidate.hpp"
#include "aggregator/standby.hpp"
#include "common/market/trade_watermark.hpp"
#include "feeds/own_packets.hpp"
#include "node/local_venue.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Channel 0 has ABC and channel 1 has XYZ. What the venue publishes is passed through the link's frames.
struct TwoChannels : VenueListener {
  explicit TwoChannels(Feed spoken) : feed(spoken) { wait(0); }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) final { ++snapshots; }

  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received*/, Nanos /*now*/) final {
    unseen_trades += mark.pass(image, changes.trades).size();
  }

  void wait(Nanos span) {
    for (const Nanos end = now + span; now <= end; now += 50 * kMillisecond) {
      while (venue.step(*this, now) > 0) {
      }
    }
  }

  void deliver(u8 channel, const Bytes& packet) {
    script.emplace_back(kLineA, packet, channel, lines->unix_time);
    wait(0);
  }

  void send(u8 channel, u64 sequence, const Messages& messages) {
    deliver(channel, packet_of(feed, sequence, messages, channel));
  }

  static std::string name(u8 channel) { return channel == 0 ? "ABC" : "XYZ"; }
  static Pillar pillar(u8 channel) { return {channel + 1U, name(channel)}; }

  [[nodiscard]] Bytes add(u8 channel, u64 id, u32 shares) const {
    return feed == Feed::kPitch ? Pitch{name(channel)}.add(id, 'B', shares, 5000)
                                : pillar(channel).add(id, 'B', shares, 5000);
  }

  // Messages 1 to 3.
  void open(u8 channel, u32 shares = 10) {
    const bool is_pitch = feed == Feed::kPitch;
    send(channel, 1,
         {is_pitch ? Pitch().unit_clear() : Pillar::reset(), is_pitch ? Pitch::time(36'000) : pillar(channel).mapping(),
          add(channel, 1, shares)});
  }

  [[nodiscard]] const SymbolImage& symbol(u8 channel) const {
    return *venue.image().by_name().find(name(channel))->second;
  }
  [[nodiscard]] u64 shares(u8 channel) const {
    return symbol(channel).ladder(kBid).empty() ? 0 : symbol(channel).ladder(kBid)[0].shares;
  }

  // The venue's, and each symbol's.
  [[nodiscard]] std::string states() const {
    std::string text(name_of(venue.image().info.worst_state()));
    for (const auto& [stock, image] : venue.image().by_name())
      text += " " + stock + ":" + std::string(name_of(venue.image().state_of(*image)));
    return text;
  }

  Feed feed;
  Nanos now = kHour;
  Script script;
  Metrics metrics;
  ScriptedLines* lines = new ScriptedLines(script, feed, 1, 2);
  LocalVenue venue{"X", std::unique_ptr<ScriptedLines>(lines), {}, small_engine(), metrics};
  TradeWatermark mark;
  u64 unseen_trades = 0;
  int snapshots = 0;
};

class Channels : public testing::TestWithParam<Feed>, public TwoChannels {
 protected:
  Channels() : TwoChannels(GetParam()) {}
};

TEST_P(Channels, OnlyALineThatCarriesTheSessionNamesIt) {
  open(0);
  for (const u8 channel : {0, 1})
    script.emplace_back(kLineB, session_label(feed, channel, Origin::kReplay, 1), channel);
  wait(0);
  EXPECT_EQ(venue.image().info.origin, Origin::kNetwork);
  deliver(0, session_label(feed, 0, Origin::kSimulated, 2));
  send(0, 4, {add(0, 2, 5)});
  EXPECT_EQ(venue.image().info.origin, Origin::kSimulated);
  EXPECT_EQ(shares(0), 15);
}

TEST_P(Channels, AGapMarksOnlyItsOwnChannelsSymbols) {
  open(0);
  open(1);
  EXPECT_EQ(states(), "live ABC:live XYZ:live");
  script.emplace_back(kLineA, packet_of(feed, 5, Messages{add(1, 3, 1)}, 1), 1);
  while (venue.step(*this, now) > 0) {
  }
  EXPECT_EQ(states(), "recovering ABC:live XYZ:recovering");
  EXPECT_EQ(venue.image().incomplete_symbols(), 0);
  script.emplace_back(kLineB, packet_of(feed, 4, Messages{add(1, 2, 1)}, 1), 1);
  wait(0);
  EXPECT_EQ(states(), "live ABC:live XYZ:live");

  send(1, 7, {add(1, 5, 1)});
  wait(kHeartbeatOverdue);
  send(0, 4, {add(0, 2, 5)});
  EXPECT_EQ(states(), "incomplete ABC:live XYZ:incomplete");
  EXPECT_EQ(std::tuple(shares(0), shares(1), venue.image().info.sequence, venue.image().incomplete_symbols()),
            std::tuple(15, 13, 11, 1));
  EXPECT_THAT(venue.ingest().suspicions(), ElementsAre(HasSubstr(" 2: a gap: sequences 6 to 6")));

  const std::array<const VenueImage*, 1> venues{&venue.image()};
  EXPECT_EQ(std::pair(consolidate(venues, "ABC", 1).summed.size(), consolidate(venues, "XYZ", 1).left_out.size()),
            std::pair(1UL, 1UL));
  on_snapshot(venue.image(), now);
  EXPECT_EQ(states(), "incomplete ABC:live XYZ:incomplete");
}

TEST_P(Channels, ASilentOrUnheardChannelIsStaleAlone) {
  open(0);
  EXPECT_EQ(states(), "stale ABC:live");
  EXPECT_THAT(venue.ingest().suspicions(), ElementsAre("nothing has come on 1 of the lines' 2 addresses"));
  open(1);
  for (int beat = 0; beat < 4; ++beat) {
    wait(kSecond);
    send(0, 4, {});
  }
  EXPECT_EQ(states(), "stale ABC:live XYZ:stale");
  const VenueImage dark({.state = State::kIncomplete});
  const VenueImage whole({.state = State::kLive});
  const Standing in_use{.state = State::kStale, .has_sound_books = true};
  EXPECT_EQ(std::pair(takes_over(dark, in_use, now), takes_over(whole, in_use, now)), std::pair(false, true));
}

TEST_P(Channels, OneThatRestartsWhileOthersTradeLosesOnlyItsOwnBooks) {
  const auto trade = [&](u8 channel, u32 offset) {
    Pillar nyse = pillar(channel);
    nyse.offset = offset;
    return feed == Feed::kPitch ? Pitch{.offset = offset}.execute(1, 1, offset) : nyse.execute(1, 1, 5000, offset);
  };
  open(0);
  open(1);
  send(1, 4, {add(1, 2, 5), trade(1, 100)});
  send(0, 4, {trade(0, 100)});
  open(1, 70);
  send(1, 4, {trade(1, 200)});
  wait(kSecond);
  send(0, 5, {});
  EXPECT_EQ(states(), "recovering ABC:live XYZ:recovering");
  wait(kSessionSilence - kSecond);
  EXPECT_EQ(states(), "live ABC:live XYZ:live");
  EXPECT_EQ(std::tuple(shares(0), shares(1), snapshots, unseen_trades), std::tuple(9, 69, 1, 3));
  EXPECT_EQ(std::pair(symbol(0).volume(), venue.image().info.volume_partial), std::pair(1UL, u8{1}));
}

TEST_P(Channels, ARestartInAQuietMarketIsTheWholeVenuesNextDay) {
  open(0);
  open(1);
  wait(10 * kSecond);
  open(1, 70);
  EXPECT_EQ(states(), "stale XYZ:live");
  open(0, 80);
  EXPECT_EQ(states(), "live ABC:live XYZ:live");
  EXPECT_EQ(std::tuple(shares(0), shares(1), snapshots), std::tuple(80, 70, 2));
}

TEST_P(Channels, ALabelThatComesLateNamesTheSessionInProgress) {
  deliver(0, session_label(feed, 0, Origin::kReplay, 1));
  open(0);
  wait(10 * kSecond);
  open(0, 70);
  const Bytes late = session_label(feed, 0, Origin::kReplay, 2);
  deliver(0, late);
  send(0, 5, {add(0, 3, 1)});
  send(0, 4, {add(0, 2, 1)});
  EXPECT_EQ(venue.ingest().sequencer().session(), read_label(feed, late));
  EXPECT_EQ(std::pair(shares(0), venue.ingest().sequencer().counters().sessions), std::pair(72UL, 2UL));
}

TEST_P(Channels, ALateLabelAlsoNamesAChannelThatHadNoSessionBefore) {
  for (const u8 channel : {0, 1}) deliver(channel, session_label(feed, channel, Origin::kReplay, 1));
  open(0);
  wait(10 * kSecond);
  open(0, 70);
  open(1);
  for (const u8 channel : {1, 0}) deliver(channel, session_label(feed, channel, Origin::kReplay, 2));
  send(1, 4, {add(1, 2, 1)});
  EXPECT_EQ(std::pair(shares(1), venue.ingest().sequencer().counters().sessions), std::pair(11UL, 2UL));
}

TEST_P(Channels, AStampThatAgreesWithItsArrivalStandsThoughAnotherChannelLags) {
  const auto stamp = [&](u8 channel, u64 sequence, u32 after) {
    send(channel, sequence,
         {feed == Feed::kPitch ? Pitch::time(36'000 + after) : pillar(channel).time(Pillar::kTenOClock + after)});
  };
  lines->unix_time = Pillar::kTenOClock * kSecond;
  open(0);
  open(1);
  stamp(0, 4, 0);
  lines->unix_time += 10 * kMinute;
  stamp(0, 5, 600);
  stamp(1, 4, 1);
  stamp(1, 5, 2);
  EXPECT_EQ(venue.image().info.time, lines->unix_time);
}

// Both channels open at 10:00 and ABC trades. Then nothing arrives for a day.
class ChannelsAfterANight : public Channels {
 protected:
  ChannelsAfterANight() {
    lines->unix_time = Pillar::kTenOClock * kSecond;
    open(0);
    open(1);
    send(0, 4,
         feed == Feed::kPitch ? Messages{Pitch::time(36'000), Pitch().execute(1, 1, 1)}
                              : Messages{pillar(0).time(), pillar(0).execute(1, 1, 5000, 1)});
    lines->unix_time += kDay;
    wait(kSessionSilence);
  }
};

TEST_P(ChannelsAfterANight, AHigherSequenceIsTheNextDaysAndKeepsNothingOfYesterday) {
  ASSERT_EQ(symbol(0).volume(), 1);
  send(1, 50, {add(1, 2, 5)});
  send(1, 51, {add(1, 3, 5)});
  wait(kHeartbeatOverdue);
  EXPECT_EQ(venue.ingest().sequencer().counters().sessions, 2);
  EXPECT_FALSE(venue.image().by_name().contains("ABC"));
  EXPECT_EQ(venue.image().info.worst_state(), State::kIncomplete);
}

TEST_P(ChannelsAfterANight, TheVeryNextSequenceGoesOnWithTheSession) {
  send(0, 6, {add(0, 2, 5)});
  send(1, 4, {});
  EXPECT_EQ(states(), "live ABC:live XYZ:live");
  EXPECT_EQ(std::pair(shares(0), symbol(0).volume()), std::pair(14UL, 1UL));
}

TEST_P(ChannelsAfterANight, YesterdaysPacketsFromASocketAreYesterdays) {
  for (const u64 sequence : {7, 8, 6})
    script.emplace_back(kLineA, packet_of(feed, sequence, Messages{add(0, sequence, 1)}, 0), 0,
                        lines->unix_time - kDay);
  wait(0);
  EXPECT_EQ(std::tuple(shares(0), symbol(0).volume(), snapshots), std::tuple(12, 1, 1));

  send(0, 50, {add(0, 50, 5)});
  send(0, 51, {add(0, 51, 5)});
  wait(kSessionSilence);
  EXPECT_EQ(venue.ingest().sequencer().counters().sessions, 2);
}

TEST_P(ChannelsAfterANight, YesterdaysStrayOpensNoChannelOfToday) {
  script.emplace_back(kLineA, packet_of(feed, 2, Messages{add(1, 9, 1)}, 1), 1, lines->unix_time - kDay);
  wait(0);
  open(0, 70);
  wait(kSecond);
  open(1, 80);
  wait(kSessionSilence);
  const SequencerCounters& counters = venue.ingest().sequencer().counters();
  EXPECT_EQ(std::tuple(shares(0), shares(1), counters.sessions, counters.lost), std::tuple(70, 80, 2, 0));
}

INSTANTIATE_TEST_SUITE_P(Of, ChannelsAfterANight, testing::Values(Feed::kPitch, Feed::kPillar),
                         [](const auto& test) { return test_name(test.param); });

TEST_P(Channels, AMessageOnTheWrongChannelMarksThatChannelAndItsSymbol) {
  open(0);
  open(1);
  send(1, 4, {add(0, 9, 1)});
  EXPECT_EQ(states(), "incomplete ABC:incomplete XYZ:incomplete");
}

INSTANTIATE_TEST_SUITE_P(Of, Channels, testing::Values(Feed::kPitch, Feed::kPillar),
                         [](const auto& test) { return test_name(test.param); });

// Channel 1 is the summary channel.
struct PillarSummaries : testing::TestWithParam<u8>, TwoChannels {
  PillarSummaries() : TwoChannels(Feed::kPillar) {
    for (const u8 channel : {GetParam(), static_cast<u8>(1 - GetParam())})
      send(channel, 1, {Pillar::reset(0, channel + 1), abc.mapping(), abc.clear(), abc.status('P')});
  }

  const Pillar abc = pillar(0);
};

TEST_P(PillarSummaries, LeaveTheBooksAloneWhicheverChannelOpensFirst) {
  send(0, 5, {add(0, 1, 10)});
  EXPECT_EQ(states(), "live ABC:live");
  send(1, 5, {abc.mapping(2), abc.clear(), abc.status('4', 'D')});
  send(0, 6, {add(0, 2, 5)});
  send(1, 9, {abc.summary()});
  for (u64 sequence = 7; sequence < 13; ++sequence) {
    wait(kSecond);
    send(0, sequence, {abc.time()});
  }
  EXPECT_EQ(states(), "live ABC:live");
  EXPECT_THAT(symbol(0).ladder(kBid), ElementsAre(level(5000, 15, 2)));
}

TEST_P(PillarSummaries, DoNotVouchForASymbolWhoseOwnChannelLostItsFirstOrder) {
  for (const u64 sequence : {6, 7}) send(0, sequence, {abc.time()});
  wait(kSecond);
  send(1, 5, {abc.time()});
  EXPECT_EQ(states(), "incomplete ABC:incomplete");
}

INSTANTIATE_TEST_SUITE_P(FirstHeard, PillarSummaries, testing::Values(0, 1));

TEST(PillarFailover, IsRecoveringFromItsRepeatedResetsUntilItsRefreshEnds) {
  TwoChannels rig(Feed::kPillar);
  rig.open(0);
  rig.open(1);
  rig.wait(2 * kSecond);
  rig.send(0, 4, {});
  for (u32 stamp = 1; stamp <= 3; ++stamp) rig.deliver(1, pillar_packet(1, Messages{Pillar::reset(stamp)}, 12));
  EXPECT_EQ(rig.states(), "recovering ABC:live XYZ:recovering");
  const Pillar xyz = TwoChannels::pillar(1);
  rig.deliver(1, pillar_packet(2, Messages{xyz.mapping(), xyz.clear(), xyz.add_on_refresh(1, 'B', 7, 5000)}, 10));
  rig.send(1, 5, {});
  EXPECT_EQ(rig.states(), "recovering ABC:live XYZ:recovering");
  rig.wait(kSecond);
  EXPECT_EQ(rig.states(), "recovering ABC:live XYZ:recovering");
  rig.send(1, 5, {xyz.time()});
  EXPECT_EQ(rig.states(), "live ABC:live XYZ:live");
  EXPECT_EQ(std::pair(rig.shares(1), rig.venue.ingest().sequencer().counters().channel_restarts), std::pair(7UL, 1UL));
}

TEST(PillarOpening, IsOverOnceOrdersHaveComeEvenIfOnlyByRetransmission) {
  TwoChannels rig(Feed::kPillar);
  const Pillar xyz = TwoChannels::pillar(1);
  rig.open(0);
  rig.send(1, 3, {});
  rig.deliver(1, pillar_packet(1, Messages{xyz.mapping(), xyz.time()}, 13));
  EXPECT_EQ(rig.states(), "recovering ABC:live XYZ:recovering");
  rig.send(1, 4, {});
  rig.deliver(1, pillar_packet(3, Messages{xyz.add(1, 'B', 7, 5000)}, 13));
  EXPECT_EQ(rig.states(), "live ABC:live XYZ:live");
}

TEST(PillarFailover, OfEveryChannelKeepsTheDayOrMarksItsVolumePartial) {
  for (const Nanos pause : {2 * kSecond, kMinute}) {
    TwoChannels rig(Feed::kPillar);
    rig.open(0);
    rig.open(1);
    rig.wait(pause);
    for (const u8 channel : {0, 1}) rig.deliver(channel, pillar_packet(1, Messages{Pillar::reset(1)}, 12));
    for (const u8 channel : {0, 1}) {
      rig.deliver(channel, pillar_packet(2, Messages{TwoChannels::pillar(channel).mapping()}, 10));
      rig.send(channel, 3, {rig.add(channel, 1, 5)});
    }
    rig.wait(kSecond / 2);
    EXPECT_EQ(rig.states(), "live ABC:live XYZ:live");
    EXPECT_EQ(std::pair(rig.snapshots, rig.venue.image().info.volume_partial),
              std::pair(pause < kMinute ? 1 : 2, u8{1}));
  }
}

TEST(PillarProducts, OneThatIsNotIntegratedIsNeverLive) {
  LinesRig rig({}, Feed::kPillar);
  rig.deliver(pillar_packet(1, Messages{Pillar::reset(0, 1, 3)}, 12));
  rig.deliver(rig.packet(2, 3));
  EXPECT_EQ(rig.state(), State::kIncomplete);
  EXPECT_THAT(rig.ingest.suspicions(), ElementsAre(HasSubstr("product 3")));
}

TEST(PitchUnits, ShareAnAddressAndHeartbeatsWithoutASequenceProveNothing) {
  LinesRig rig({}, Feed::kPitch);
  rig.deliver(pitch_packet(0, {}, 3));
  EXPECT_EQ(rig.state(), State::kStale);
  rig.deliver(pitch_packet(1, Messages{Pitch().add(1, 'B', 1, 5000)}, 3));
  rig.deliver(pitch_packet(1, Messages{Pitch{"XYZ"}.add(1, 'B', 1, 5000)}, 255));
  EXPECT_EQ(
      std::tuple(rig.state(), rig.ingest.totals().sequence, rig.ingest.sequencer().strays().of_foreign_channels()),
      std::tuple(State::kLive, 2, 0));
  rig.wait(4 * kSecond);
  for (const u8 unit : {3, 255}) rig.deliver(pitch_packet(0, {}, unit));
  EXPECT_EQ(rig.state(), State::kStale) << "the last messages may have been lost";
}

TEST(PitchUnits, GoOnFromOneAfterTheHighestSequence) {
  LinesRig rig({}, Feed::kPitch);
  rig.deliver(pitch_packet(UINT32_MAX - 2, Messages{rig.message(1), rig.message(2)}));
  rig.wait(kHeartbeatOverdue);
  rig.wait(kSecond);
  const u64 lost = rig.counters().lost;
  rig.deliver(pitch_packet(UINT32_MAX, Messages{rig.message(3), rig.message(4)}));
  rig.deliver(pitch_packet(1, Messages{rig.message(4), rig.message(5)}), kLineB);
  rig.deliver(pitch_packet(3, Messages{rig.message(6)}));
  rig.wait(kSecond);
  EXPECT_EQ(std::tuple(rig.shares(), rig.counters().lost, rig.counters().sessions), std::tuple(6, lost, 1));
  EXPECT_EQ(rig.ingest.totals().anomalies, AnomalyCounts{});
}

}  // namespace
}  // namespace depthwall::test
