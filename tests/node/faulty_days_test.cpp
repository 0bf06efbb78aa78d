// Whole simulated days through faulty lines, from a seed. Books that are called right must be the reference's.
#include "node/ingest.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/fake_network.hpp"
#include "tests/support/simulated_day.hpp"

namespace depthwall::test {
namespace {

constexpr u64 kMessages = 30'000;

sim::LiveConfig day(Feed feed, u64 seed) {
  sim::LiveConfig config{.feed = feed, .messages = kMessages, .packet_messages = 6, .lines = 2};
  config.exchange = {.profile = sim::profile_named("2019").fitted_to(kMessages), .seed = seed, .halt_every = 4000};
  config.exchange.profile.messages_per_second = 5000;
  config.faults.seed = seed;
  config.serves_repairs = true;
  config.serves_snapshots = feed == Feed::kItch || !names_sessions(feed);
  config.linger = kHour;
  return config;
}

sim::Faults every_fault(u64 seed) {
  return {.seed = seed,
          .loss_percent = 20,
          .loss_burst = static_cast<u32>(1 + seed % 4),
          .duplicate_percent = 5,
          .reorder_percent = 5,
          .delay = 3 * kMillisecond,
          .outage = 200 * kMillisecond,
          .outage_period = kSecond};
}

enum Repairs : u8 { kNone = 0, kRequests = 1, kSnapshots = 2, kBoth = 3, kSnap = 4, kRequestsAndSnap = 5 };

class Rehearsal {
 public:
  Rehearsal(const sim::LiveConfig& config, const Backend& backend, Repairs repairs)
      : network(config), ingest(network.lines(), backend, small_engine(), nullptr, dial(repairs)), config_(config) {}

  void run_for(Nanos span) {
    for (const Nanos end = now_ + span; now_ < end && !testing::Test::HasFailure(); now_ += kMillisecond) {
      network.step(now_);
      while (ingest.step(now_, handlers_) > 0) {
      }
      state = ingest.state(now_);
      const std::span<const ChannelStatus> channels = ingest.channels(now_);
      for (std::size_t place = 0; place < channels.size(); ++place) {
        if (is_trusted(channels[place].state)) check_books(*ingest.sequencer().channels()[place]);
      }
    }
  }

  void expect_every_packet_accounted_for() const {
    const SequencerCounters& is = counters();
    EXPECT_EQ(is.packets[kLineA] + is.packets[kLineB] + is.packets[kRepair],
              is.used + is.heartbeats + is.duplicates + is.late + is.unbuffered + is.malformed);
  }

  [[nodiscard]] const SequencerCounters& counters() const { return ingest.sequencer().counters(); }

  [[nodiscard]] std::span<const ChannelStatus> channel_states() const { return ingest.channels(now_); }

  // In the last session.
  [[nodiscard]] u64 sent() const { return network.exchange.feed().sent(); }

  // How many snapshots it takes to make every channel good.
  [[nodiscard]] u64 channels() const { return network.exchange.feed().channels(); }

  FakeNetwork network;
  Ingest ingest;
  State state = State::kStale;
  u64 applied = 0;
  int checks = 0;

 private:
  RecoveryConfig dial(Repairs repairs) {
    network.has_snap_server = (repairs & kSnap) != 0;
    return network.repairs((repairs & kRequests) != 0, (repairs & kSnapshots) != 0);
  }

  // Now and then, and at the end.
  void check_books(const Channel& channel) {
    if (std::exchange(reference_session_, counters().sessions) != counters().sessions) {
      sim::ExchangeConfig exchange = config_.exchange;
      exchange.seed += reference_session_ - 1;
      references_.clear();
      for (Messages& messages : simulated_channels(config_.feed, exchange, kMessages))
        references_.emplace_back(config_.feed, std::move(messages));
    }
    ReferenceDay& reference = references_.at(channel.number());
    const u64 sequence = channel.applied();
    u64& checked = checked_sequences_[channel.number()];
    if (sequence == checked || (sequence / 500 == checked / 500 && sequence != reference.messages())) return;
    checked = sequence;
    EXPECT_TRUE(books_of(ingest.engine(), channel.number()) == reference.books_after(sequence)) << "at " << sequence;
    ++checks;
  }

  sim::LiveConfig config_;
  Nanos now_ = kHour;
  Ingest::Handlers handlers_{[this](const BatchResult& /*batch*/) { applied = ingest.feed_messages(); }};
  std::vector<ReferenceDay> references_;  // For each channel, as is the next.
  std::array<u64, kChannelsMax> checked_sequences_{};
  u64 reference_session_ = 0;
};

class FaultyDays : public OnBackend {
 protected:
  static void for_each_day(u64 seeds, const std::function<void(sim::LiveConfig)>& test) {
    for (const Feed feed : kFeeds) {
      for (u64 seed = 1; seed <= (GetParam() == "gpu" ? 1 : seeds) && !HasFailure(); ++seed) {
        SCOPED_TRACE(test_name(feed) + ", seed " + std::to_string(seed));
        test(day(feed, seed));
      }
    }
  }

  static void expect_whole(Rehearsal& rehearsal) {
    const bool has_end = rehearsal.ingest.source().feed() != Feed::kPillar;
    EXPECT_EQ(rehearsal.state, has_end ? State::kClosed : State::kLive);
    EXPECT_EQ(rehearsal.ingest.totals().sequence, rehearsal.sent());
    EXPECT_GT(rehearsal.checks, 10);
    rehearsal.expect_every_packet_accounted_for();
  }
};

TEST_P(FaultyDays, RerequestsRepairEveryFault) {
  for_each_day(8, [](sim::LiveConfig config) {
    config.faults = every_fault(config.faults.seed);
    Rehearsal rehearsal(config, backend(), kRequests);
    rehearsal.network.reply_loss_percent = 10;
    rehearsal.run_for(15 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(std::pair(rehearsal.applied, rehearsal.counters().lost), std::pair(rehearsal.sent(), 0UL));
    EXPECT_GT(rehearsal.counters().wins[kRepair], 0);
  });
}

TEST_P(FaultyDays, WithoutRepairsWhatIsSentIsAppliedOrLost) {
  for_each_day(4, [](sim::LiveConfig config) {
    config.faults = every_fault(config.faults.seed);
    Rehearsal rehearsal(config, backend(), kNone);
    rehearsal.run_for(15 * kSecond);
    EXPECT_EQ(rehearsal.state, State::kIncomplete);
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().lost, rehearsal.sent());
    for (const Line line : {kLineA, kLineB}) {
      EXPECT_EQ(rehearsal.counters().packets[line], rehearsal.network.exchange.lines()[line].delivered());
    }
    rehearsal.expect_every_packet_accounted_for();
  });
}

TEST_P(FaultyDays, ANodeStartedAtNoonCatchesUpThroughFaults) {
  for_each_day(8, [](sim::LiveConfig config) {
    config.faults = every_fault(config.faults.seed);
    config.skipped = 12'000;
    Rehearsal rehearsal(config, backend(), kBoth);
    rehearsal.network.reply_loss_percent = config.faults.seed % 2 == 0 ? 0 : 10;
    rehearsal.run_for(15 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(rehearsal.counters().lost, 0);
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().superseded, rehearsal.sent());
  });
}

TEST_P(FaultyDays, IexSnapshotsMendALateJoinAndWhatBothLinesLose) {
  for (const Feed feed : {Feed::kIexDeep, Feed::kIexDeepPlus}) {
    for (const Repairs repairs : {kSnap, kRequestsAndSnap}) {
      SCOPED_TRACE(test_name(feed) + ", repairs " + std::to_string(repairs));
      sim::LiveConfig config = day(feed, repairs);
      config.serves_snapshots = true;
      config.skipped = 12'000;
      Rehearsal rehearsal(config, backend(), repairs);
      rehearsal.network.reply_loss_percent = 100;
      rehearsal.run_for(2 * kSecond);
      rehearsal.network.is_connected = false;
      rehearsal.run_for(100 * kMillisecond);
      rehearsal.network.is_connected = true;
      rehearsal.run_for(5 * kSecond);
      EXPECT_EQ(std::pair(rehearsal.state, rehearsal.ingest.totals().sequence),
                std::pair(State::kClosed, rehearsal.sent()));
      EXPECT_GT(rehearsal.checks, 5);
      EXPECT_EQ(rehearsal.ingest.recovery_counters().snapshots, 2);
      EXPECT_EQ(rehearsal.applied + rehearsal.counters().superseded, rehearsal.sent());
    }
  }
}

TEST_P(FaultyDays, AGapThatRerequestsCannotFillIsMendedBySnapshotRecovery) {
  for_each_day(4, [](const sim::LiveConfig& config) {
    Rehearsal rehearsal(config, backend(), kBoth);
    rehearsal.network.reply_loss_percent = 100;
    rehearsal.run_for(kSecond);
    rehearsal.network.is_connected = false;
    rehearsal.run_for(100 * kMillisecond);
    rehearsal.network.is_connected = true;
    rehearsal.run_for(10 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(rehearsal.ingest.recovery_counters().snapshots, rehearsal.channels());
    EXPECT_LT(rehearsal.ingest.recovery_counters().requests, 10 * rehearsal.channels());
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().superseded, rehearsal.sent());
  });
}

TEST_P(FaultyDays, BooksAreIncompleteWhileEveryServerIsDownAndHealWhenOneReturns) {
  for_each_day(4, [](sim::LiveConfig config) {
    config.skipped = 3000;
    Rehearsal rehearsal(config, backend(), kBoth);
    rehearsal.network.reply_loss_percent = 100;
    rehearsal.network.serves_streams = false;
    rehearsal.run_for(1500 * kMillisecond);
    EXPECT_EQ(std::pair(rehearsal.state, rehearsal.checks), std::pair(State::kIncomplete, 0));
    rehearsal.network.serves_streams = true;
    rehearsal.run_for(10 * kSecond);
    expect_whole(rehearsal);
    EXPECT_LE(rehearsal.ingest.recovery_counters().snapshots - rehearsal.ingest.recovery_counters().snapshots_failed,
              2 * rehearsal.channels());
    const SequencerCounters& is = rehearsal.counters();
    EXPECT_EQ(rehearsal.applied + is.lost + is.superseded - is.repeated, rehearsal.sent());
  });
}

TEST_P(FaultyDays, SessionsRollOverThroughFaults) {
  for_each_day(4, [](sim::LiveConfig config) {
    config.faults = every_fault(config.faults.seed);
    config.sessions = 3;
    Rehearsal rehearsal(config, backend(), kBoth);
    rehearsal.run_for(30 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(rehearsal.counters().sessions, 3);
  });
}

TEST_P(FaultyDays, AnOutageOfOneChannelLeavesTheOthersLiveAndCostsOneSnapshot) {
  for (const Feed feed : {Feed::kPitch, Feed::kPillar}) {
    Rehearsal rehearsal(day(feed, 1), backend(), kSnapshots);
    rehearsal.run_for(kSecond);
    rehearsal.network.dark_channel = 2;
    rehearsal.run_for(100 * kMillisecond);
    rehearsal.network.dark_channel.reset();
    bool was_suspect = false;
    for (int look = 0; look < 2000; ++look) {
      rehearsal.run_for(kMillisecond);
      for (const auto& [channel, state] : rehearsal.channel_states())
        ASSERT_TRUE(channel == 2 || state == State::kLive);
      was_suspect |= rehearsal.state == State::kRecovering;
    }
    rehearsal.run_for(5 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(std::pair(was_suspect, rehearsal.ingest.recovery_counters().snapshots), std::pair(true, 1UL));
  }
}

DW_TEST_ON(FaultyDays, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
