// The journal against the simulator: what it says that each line missed must be just what that line did not deliver.
#include "node/incidents/incident_journal.hpp"

#include <gmock/gmock.h>

#include <set>

#include "common/market/market_text.hpp"
#include "node/incidents/inspection.hpp"
#include "tests/support/fake_network.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using Inspection = control::Inspection;
using testing::ElementsAre;

constexpr u64 kMessages = 6000;
constexpr Nanos kUnixStart = 1'783'951'200 * kSecond;

void step(Ingest& ingest, IncidentJournal& journal, Nanos now) {
  const Ingest::Handlers handlers{.on_new_session = [&] { journal.on_new_session(); },
                                  .before_batches = [&] { journal.before_batches(); }};
  for (int work = 1; work > 0; journal.step(now)) work = ingest.step(now, handlers);
}

std::vector<Inspection::Session> sessions_in(const IncidentJournal& journal) {
  std::vector<Inspection::Session> sessions;
  for (const Ledger::Session& session : journal.ledger()->sessions())
    sessions.push_back(inspection_of("X", journal.ledger()->feed(), session, {}));
  return sessions;
}

sim::LiveConfig lossy_day(Feed feed) {
  sim::LiveConfig config{.feed = feed, .messages = kMessages, .packet_messages = 6, .lines = 2};
  config.exchange = {.profile = sim::profile_named("2019").fitted_to(kMessages), .seed = 1};
  config.exchange.profile.messages_per_second = 2000;
  config.faults = {
      .seed = 3, .loss_percent = 15, .loss_burst = 2, .outage = 200 * kMillisecond, .outage_period = kSecond};
  config.serves_repairs = true;
  config.serves_snapshots = traits_of(feed).snapshots != SnapshotService::kGapFill;
  config.linger = kHour;
  return config;
}

// A node on a simulated exchange, and a plain note of what the lines brought it.
class WatchedDay {
 public:
  WatchedDay(const sim::LiveConfig& config, bool by_requests, bool by_snapshots)
      : config_(config),
        network_(config),
        ingest_(take_lines(), {}, small_engine(), nullptr,
                network_.repairs(by_requests, by_snapshots, 20 * kMillisecond)) {}

  std::vector<Inspection::Session> run() {
    Nanos end = kNever;
    for (Nanos now = kHour; now < end; now += kMillisecond) {
      lines_->unix_time = network_.received_unix = kUnixStart + now;
      network_.step(now);
      note_deliveries();
      step(ingest_, journal_, now);
      const bool is_over = network_.exchange.session() == config_.sessions && network_.exchange.feed().finished();
      if (is_over && end == kNever) end = now + 12 * kSecond;  // Snapshots are spaced.
    }
    return sessions_in(journal_);
  }

  // `repair` is what must have become of the messages that no line brought.
  void expect_exact(const Inspection::Session& session, Inspection::Repair repair) const {
    const Fates expected = faults_of(session.number(), repair);
    std::array<u64, 2> lost{};
    for (const auto& [message, fate] : expected) lost = {lost[0] + (fate.first & 1), lost[1] + (fate.first >> 1)};
    Fates found;
    for (const Inspection::Gap& gap : session.gaps()) {
      EXPECT_EQ(gap.late_join(), gap.lines() == 0) << gap.first();
      // A snapshot takes the place of what a delayed line was about to bring, too.
      const bool is_outrun = gap.repair() == Inspection::SNAPSHOT && (gap.lines() == 1 || gap.lines() == 2);
      const std::pair fate(gap.lines(), is_outrun ? Inspection::OTHER_LINE : gap.repair());
      for (u64 sequence = gap.first(); sequence <= gap.last(); ++sequence)
        EXPECT_TRUE(found.try_emplace({gap.channel(), sequence}, fate).second) << sequence;
    }
    const auto [ours, theirs] = std::ranges::mismatch(found, expected);
    EXPECT_TRUE(found == expected) << (ours == found.end() ? "nothing" : testing::PrintToString(*ours)) << ", not "
                                   << (theirs == expected.end() ? "nothing" : testing::PrintToString(*theirs));
    ASSERT_EQ(session.lines_size(), 2);
    for (const int line : {0, 1}) EXPECT_EQ(session.lines(line).messages_lost(), lost[line]);
    EXPECT_THAT(kinds_in(session), ElementsAre(Inspection::OTHER_LINE, repair));
    for (const Inspection::Channel& channel : session.channels()) {
      EXPECT_EQ(channel.sequence(), truths_.at(session.number()).at(channel.channel()).sent);
      EXPECT_EQ(channel.still_affected(), repair == Inspection::NONE && channel.times_affected() != 0);
    }
  }

 private:
  struct Truth {
    std::array<std::set<u64>, 2> delivered;
    u64 first_seen = 0;
    u64 sent = 0;
  };

  // By channel and sequence: the lines that missed a message, and its repair.
  using Fates = std::map<std::pair<u32, u64>, std::pair<u32, Inspection::Repair>>;

  [[nodiscard]] Fates faults_of(u64 session, Inspection::Repair repair) const {
    Fates fates;
    for (const auto& [channel, truth] : truths_.at(session)) {
      const u64 first_due = session == 1 ? truth.first_seen : 1;
      for (u64 sequence = 1; sequence <= truth.sent; ++sequence) {
        const u32 lines = 3 - truth.delivered[0].count(sequence) - 2 * truth.delivered[1].count(sequence);
        const u32 blamed = sequence >= first_due ? lines : 0;
        if (lines == 3 || blamed != 0)
          fates[{channel, sequence}] = {blamed, lines == 3 ? repair : Inspection::OTHER_LINE};
      }
    }
    return fates;
  }

  // The totals are kept apart from the list, so they are checked against it.
  static std::vector<Inspection::Repair> kinds_in(const Inspection::Session& session) {
    std::vector<Inspection::Repair> kinds;
    for (const Inspection::Tally& tally : session.tallies()) {
      kinds.push_back(tally.repair());
      EXPECT_EQ(tally.gaps(), std::ranges::count(session.gaps(), tally.repair(), &Inspection::Gap::repair));
    }
    return kinds;
  }

  std::unique_ptr<ScriptedLines> take_lines() {
    std::unique_ptr<ScriptedLines> lines = network_.lines();
    lines_ = lines.get();
    return lines;
  }

  void note_deliveries() {
    std::map<u32, Truth>& channels = truths_[network_.exchange.session()];
    for (const ScriptedPacket& packet : lines_->packets) {
      const PacketHeader header = read_header(config_.feed, packet.bytes).value_or(PacketHeader{});
      Truth& truth = channels[packet.address];
      if (truth.first_seen == 0) truth.first_seen = header.sequence;
      for (u64 i = 0; header.sequence != 0 && i < header.count; ++i)
        truth.delivered[packet.line].insert(header.sequence + i);
    }
    for (auto& [channel, truth] : channels) truth.sent = network_.exchange.feed().sent_on(channel);
  }

  sim::LiveConfig config_;
  FakeNetwork network_;
  ScriptedLines* lines_ = nullptr;
  Ingest ingest_;
  IncidentJournal journal_{ingest_, {IncidentJournal::kOfNode.limits, true}};
  std::map<u64, std::map<u32, Truth>> truths_;  // By session and channel.
};

class JournalOfFeed : public testing::TestWithParam<Feed> {};

TEST_P(JournalOfFeed, AccountsForEveryFaultAndItsRepair) {
  const bool replays = traits_of(GetParam()).snapshots == SnapshotService::kGapFill;
  for (const Inspection::Repair repair :
       {Inspection::NONE, Inspection::REREQUEST, replays ? Inspection::REPLAY : Inspection::SNAPSHOT}) {
    SCOPED_TRACE(repair);
    sim::LiveConfig config = lossy_day(GetParam());
    config.skipped = 500;
    config.faults.duplicate_percent = config.faults.reorder_percent = 5;
    config.faults.delay = 3 * kMillisecond;
    const bool by_requests = repair == Inspection::REREQUEST;
    WatchedDay day(config, by_requests, !by_requests && repair != Inspection::NONE);
    const std::vector<Inspection::Session> sessions = day.run();
    ASSERT_EQ(sessions.size(), 1);
    day.expect_exact(sessions[0], repair);
  }
}

TEST_P(JournalOfFeed, KeepsEachSessionsFaultsApart) {
  sim::LiveConfig config = lossy_day(GetParam());
  config.sessions = 2;
  WatchedDay day(config, false, false);
  const std::vector<Inspection::Session> sessions = day.run();
  ASSERT_EQ(sessions.size(), 2);
  for (const Inspection::Session& session : sessions) day.expect_exact(session, Inspection::NONE);
}

INSTANTIATE_TEST_SUITE_P(, JournalOfFeed, testing::ValuesIn(kFeeds), [](const auto& test) {
  std::string name(name_of(test.param));
  std::erase(name, '-');
  return name;
});

struct JournalRig : LinesRig {
  explicit JournalRig(const RecoveryConfig& recovery = {}, Feed spoken = Feed::kItch, Ledger::Limits limits = {2, 100})
      : LinesRig(recovery, spoken, 1, 2), journal(ingest, {limits, true}) {}

  void pass(Nanos span) {
    for (const Nanos end = now + span; now < end;) {
      now += std::min(end - now, 10 * kMillisecond);
      run();
    }
  }

  void hear(u64 first, u64 last, std::initializer_list<Line> lines = {kLineA, kLineB},
            const std::string& day = "DAY1") {
    for (const Line line : lines) script.emplace_back(line, packet(first, last, day), 0, kUnixStart + now);
    run();
  }

  void run() {
    const_cast<ScriptedLines&>(dynamic_cast<const ScriptedLines&>(ingest.source())).unix_time = kUnixStart + now;
    step(ingest, journal, now);
  }

  Inspection::Session settled() {
    pass(2500 * kMillisecond);
    return sessions_in(journal).back();
  }

  IncidentJournal journal;
};

auto facts_of(const Inspection::Gap& gap) {
  return std::tuple(gap.first(), gap.last(), gap.lines(), gap.repair(), gap.time_ns() - kUnixStart - kHour,
                    gap.duration_ns());
}

TEST(IncidentJournal, TimesAGapFromTheLastPacketBeforeItUntilItsRepair) {
  ScriptedServer server;
  JournalRig rig({.rerequest = server.dial()});
  rig.hear(1, 2);
  rig.pass(100 * kMillisecond);
  rig.hear(3, 4);
  rig.pass(300 * kMillisecond);
  rig.hear(9, 10);
  rig.pass(200 * kMillisecond);
  const Inspection::Session open = sessions_in(rig.journal).back();
  ASSERT_EQ(open.gaps_size(), 1);
  EXPECT_EQ(facts_of(open.gaps(0)), std::tuple(5, 8, 3, Inspection::PENDING, 100 * kMillisecond, 300 * kMillisecond));
  EXPECT_TRUE(open.channels(0).still_affected());

  server.replies.push_back(rig.packet(5, 8));
  rig.pass(kMillisecond);
  const Inspection::Session session = rig.settled();
  ASSERT_EQ(session.gaps_size(), 1);
  EXPECT_EQ(facts_of(session.gaps(0)),
            std::tuple(5, 8, 3, Inspection::REREQUEST, 100 * kMillisecond, 501 * kMillisecond));
  EXPECT_EQ(session.channels(0).affected_ns(), 501 * kMillisecond);
  EXPECT_FALSE(session.channels(0).still_affected());
  EXPECT_EQ(session.messages(), 10);
}

TEST(IncidentJournal, ALongOutageOfOneLineIsOneGapThatAffectsNoBook) {
  JournalRig rig;
  for (u64 sequence = 1; sequence <= 60; ++sequence, rig.pass(100 * kMillisecond)) {
    rig.hear(sequence, sequence, {kLineA});
    if (sequence <= 10 || sequence > 50) rig.hear(sequence, sequence, {kLineB});
  }
  const Inspection::Session session = rig.settled();
  ASSERT_EQ(session.gaps_size(), 1);
  EXPECT_EQ(facts_of(session.gaps(0)), std::tuple(11, 50, 2, Inspection::OTHER_LINE, kSecond, 3900 * kMillisecond));
  EXPECT_EQ(std::pair(session.lines(1).gaps(), session.lines(1).longest_gap_ns()), std::pair(1UL, 3900 * kMillisecond));
  EXPECT_EQ(session.channels(0).times_affected(), 0);
}

TEST(IncidentJournal, MeasuresLeadsAndPeaksAndDoesNotTakeLagForLoss) {
  JournalRig rig;
  for (u64 first = 1; first < 100; first += 10) {
    rig.hear(first, first + 9, {first == 51 ? kLineB : kLineA});
    rig.pass(first == 51 ? 200 * kMillisecond : 50 * kMillisecond);
    rig.hear(first, first + 9, {first == 51 ? kLineA : kLineB});
    rig.pass(200 * kMillisecond);
  }
  const Inspection::Session session = rig.settled();
  const auto lead_of = [](const Inspection::Line& line) {
    return std::tuple(line.messages_first(), line.lead_samples(), line.lead_mean_ns());
  };
  EXPECT_EQ(lead_of(session.lines(0)), std::tuple(90, 9, 50 * kMillisecond));
  EXPECT_EQ(lead_of(session.lines(1)), std::tuple(10, 1, 200 * kMillisecond));
  EXPECT_EQ(session.lines(0).peak_second().messages(), 40);
  EXPECT_EQ(session.lines(0).peak_second().packets(), 4);
  EXPECT_EQ(session.lines(0).peak_millisecond().messages(), 10);
  EXPECT_EQ(session.gaps_size(), 0);
}

TEST(IncidentJournal, AJumpThatTheLineTakesBackIsNoGap) {
  JournalRig rig;
  rig.hear(1, 2);
  rig.hear(9000, 9001, {kLineA});
  for (u64 sequence = 3; sequence < 10; ++sequence) rig.hear(sequence, sequence);
  const Inspection::Session session = rig.settled();
  EXPECT_EQ(session.gaps_size(), 0);
  EXPECT_EQ(session.messages(), 9);
}

TEST(IncidentJournal, AFullJournalKeepsItsTotalsAndTheGapsThatReachedTheBooks) {
  JournalRig rig({}, Feed::kItch, {2, 3});
  for (const char* day : {"DAY1", "DAY2", "DAY3"}) {
    rig.hear(1, 1, {kLineA, kLineB}, day);
    for (u64 sequence = 3; sequence < 23; sequence += 2) {
      rig.hear(sequence, sequence, {kLineA, kLineB}, day);
      rig.hear(sequence + 1, sequence + 1, {kLineA}, day);
      rig.pass(100 * kMillisecond);
    }
    rig.hear(23, 23, {kLineA, kLineB}, day);
    rig.pass(3 * kSecond);
  }
  const std::vector<Inspection::Session> sessions = sessions_in(rig.journal);
  ASSERT_EQ(sessions.size(), 2);
  EXPECT_EQ(sessions[0].name(), "session DAY2");
  std::vector<u64> firsts;
  for (const Inspection::Gap& gap : sessions[0].gaps()) firsts.push_back(gap.first());
  EXPECT_THAT(firsts, ElementsAre(2, 18, 20, 22));
  EXPECT_EQ(sessions[0].tallies(0).gaps(), 10);
  for (const Inspection::Session& session : sessions) EXPECT_EQ(session.lines(0).packets(), 22);
}

TEST(Timeline, KeepsItsSumsAsItWidensAndIsNotStretchedByAStrayTime) {
  Timeline timeline;
  for (Nanos time = 0; time < kHour; time += kSecond) timeline.deliver(0, kUnixStart + time, 2);
  timeline.deliver(0, kUnixStart + 400 * kDay, 1);
  timeline.lose(1, kUnixStart, kUnixStart + kMinute, 1000);
  std::array<u64, 2> sums{};
  for (const Timeline::Interval& interval : timeline.intervals())
    sums = {sums[0] + interval.delivered[0], sums[1] + interval.lost[1]};
  EXPECT_THAT(sums, ElementsAre(7201, 1000));
  EXPECT_EQ(timeline.width(), 4096 * kMillisecond);
}

}  // namespace
}  // namespace depthwall::test
