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
  config.serves_snapshots = feed == Feed::kItch;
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

enum Repairs : u8 { kNone = 0, kRequests = 1, kRefills = 2, kBoth = 3 };

class Rehearsal {
 public:
  Rehearsal(const sim::LiveConfig& config, const Backend& backend, Repairs repairs)
      : network(config),
        ingest(network.lines(), backend, small_engine(), nullptr,
               {.window = {.wait = 5 * kMillisecond},
                .rerequest = (repairs & kRequests) != 0 ? network.rerequests() : Dial(),
                .refill = (repairs & kRefills) != 0 ? network.streams() : Dial()}),
        config_(config) {}

  void run_for(Nanos span) {
    for (const Nanos end = now_ + span; now_ < end && !testing::Test::HasFailure(); now_ += kMillisecond) {
      network.exchange.step(now_);
      while (ingest.step(now_, handlers_) > 0) {
      }
      state = ingest.state(now_);
      const u64 sequence = ingest.totals().sequence;
      const bool is_due =
          sequence / 500 != checked_sequence_ / 500 || (state == State::kClosed && sequence != checked_sequence_);
      if (is_due && (state == State::kLive || state == State::kClosed)) check_books();
    }
  }

  void expect_every_packet_accounted_for() const {
    const SequencerCounters& is = counters();
    EXPECT_EQ(is.packets[kLineA] + is.packets[kLineB] + is.packets[kRepair],
              is.used + is.heartbeats + is.duplicates + is.late + is.unbuffered + is.malformed);
  }

  [[nodiscard]] const SequencerCounters& counters() const { return ingest.sequencer().counters(); }

  FakeNetwork network;
  Ingest ingest;
  State state = State::kStale;
  u64 applied = 0;
  int checks = 0;

 private:
  void check_books() {
    if (std::exchange(reference_session_, counters().sessions) != counters().sessions) {
      sim::ExchangeConfig exchange = config_.exchange;
      exchange.seed += reference_session_ - 1;
      reference_ = std::make_unique<ReferenceDay>(config_.feed, simulated_day(config_.feed, exchange, kMessages));
    }
    checked_sequence_ = ingest.totals().sequence;
    EXPECT_TRUE(books_of(ingest.engine()) == reference_->books_after(checked_sequence_)) << "at " << checked_sequence_;
    ++checks;
  }

  sim::LiveConfig config_;
  Nanos now_ = kHour;
  Ingest::Handlers handlers_{[this](const BatchResult& batch) {
    if (!ingest.is_loading_snapshot()) applied += batch.report.messages;
  }};
  std::unique_ptr<ReferenceDay> reference_;
  u64 reference_session_ = 0;
  u64 checked_sequence_ = 0;
};

class FaultyDays : public OnBackend {
 protected:
  static void for_each_day(u64 seeds, const std::function<void(sim::LiveConfig)>& test) {
    for (const Feed feed : {Feed::kItch, Feed::kIexDeep}) {
      for (u64 seed = 1; seed <= (GetParam() == "gpu" ? 1 : seeds) && !HasFailure(); ++seed) {
        SCOPED_TRACE(std::string(feed == Feed::kItch ? "itch" : "iex-deep") + ", seed " + std::to_string(seed));
        test(day(feed, seed));
      }
    }
  }

  static void expect_whole(Rehearsal& rehearsal) {
    EXPECT_EQ(rehearsal.state, State::kClosed);
    EXPECT_EQ(rehearsal.ingest.totals().sequence, kMessages);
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
    EXPECT_EQ(std::pair(rehearsal.applied, rehearsal.counters().lost), std::pair(kMessages, 0UL));
    EXPECT_GT(rehearsal.counters().wins[kRepair], 0);
  });
}

TEST_P(FaultyDays, WithoutRepairsWhatIsSentIsAppliedOrLost) {
  for_each_day(4, [](sim::LiveConfig config) {
    config.faults = every_fault(config.faults.seed);
    Rehearsal rehearsal(config, backend(), kNone);
    rehearsal.run_for(15 * kSecond);
    EXPECT_EQ(rehearsal.state, State::kIncomplete);
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().lost, kMessages);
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
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().superseded, kMessages);
  });
}

TEST_P(FaultyDays, AGapThatRerequestsCannotFillIsRefilled) {
  for_each_day(4, [](const sim::LiveConfig& config) {
    Rehearsal rehearsal(config, backend(), kBoth);
    rehearsal.network.reply_loss_percent = 100;
    rehearsal.run_for(kSecond);
    rehearsal.network.is_connected = false;
    rehearsal.run_for(100 * kMillisecond);
    rehearsal.network.is_connected = true;
    rehearsal.run_for(10 * kSecond);
    expect_whole(rehearsal);
    EXPECT_EQ(rehearsal.ingest.recovery_counters().refills, 1);
    EXPECT_LT(rehearsal.ingest.recovery_counters().requests, 10);
    EXPECT_EQ(rehearsal.applied + rehearsal.counters().superseded, kMessages);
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
    EXPECT_LE(rehearsal.ingest.recovery_counters().refills - rehearsal.ingest.recovery_counters().refills_failed, 2);
    const SequencerCounters& is = rehearsal.counters();
    EXPECT_EQ(rehearsal.applied + is.lost + is.superseded - is.repeated, kMessages);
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

DW_TEST_ON(FaultyDays, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
