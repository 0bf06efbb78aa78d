// Every result and every frame of a streaming engine is the serial engine's at that message, wherever it switches
// between streams and batches.
#include "tests/support/engine_rig.hpp"
#include "tests/support/hard_flows.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/table_figures.hpp"
#include "tests/support/tangled_flow.hpp"

namespace depthwall::test {
namespace {

using sim::Random;

auto totals_of(const EngineRig& rig) {
  const SessionTotals& totals = rig.totals;
  return std::tuple(totals.sequence, totals.messages, totals.event_time, totals.open_events, totals.first_suspect,
                    totals.anomalies.counts, rig.use.orders, rig.use.symbols, rig.engine.log().logged);
}

// The engine under test, and the serial one kept level with what it has returned.
class Lockstep {
 public:
  Lockstep(const std::string& executor, const EngineConfig& config, const Messages& day, u64 seed)
      : day_(day), random_(seed, 2), rig_(executor, config, seed), serial_("cpu", config) {}

  // Packets arrive while up to `lag` messages are still on their way. Returns the share that was streamed.
  double play(u32 lag, u32 packet_messages) {
    while ((taken_ < day_.size() || !rig_.frames.is_current(rig_.engine)) && !testing::Test::HasFailure()) {
      while (sent_ < day_.size() && sent_ - taken_ < 1 + random_.below(lag)) {
        const std::size_t count = std::min<std::size_t>(1 + random_.below(packet_messages), day_.size() - sent_);
        rig_.send(std::span(day_).subspan(sent_, count));
        sent_ += count;
      }
      if (random_.chance(80) && rig_.frames.step(rig_.engine)) compare_tables();
      if (const std::optional<BatchResult> batch = rig_.engine.poll()) take(*batch);
    }
    EXPECT_TRUE(books_of(rig_.engine) == books_of(serial_.engine));
    return static_cast<double>(streamed_) / static_cast<double>(day_.size());
  }

 private:
  void take(const BatchResult& batch) {
    rig_.totals = batch.report.totals;
    rig_.use = batch.report.use;
    if (batch.is_streamed) streamed_ += batch.report.messages;
    for (const std::size_t end = taken_ + batch.report.messages; taken_ < end; ++taken_) {
      serial_.send({&day_[taken_], 1});
      if (rig_.feed != Feed::kIexDeep) continue;
      if (const ReferenceBook::Book* book = reference_.apply(rig_.feed, day_[taken_]))
        mid_event_[book->name] = book->mid_event;
    }
    rig_.engine.release();
    serial_.drain();
    EXPECT_EQ(totals_of(rig_), totals_of(serial_)) << "at message " << taken_;
    if (random_.below(200) == 0) rig_.engine.park();
  }

  void compare_tables() {
    SCOPED_TRACE("at message " + std::to_string(taken_));
    const VenueImage& image = rig_.frames.settle();
    ASSERT_EQ(image.by_name().size(), serial_.image().by_name().size());
    for (const auto& [name, symbol] : image.by_name()) {
      const SymbolImage& expected = serial_.published(name);
      ASSERT_EQ(summary_of(*symbol), summary_of(expected)) << name;
      ASSERT_EQ(bars_of(*symbol), bars_of(expected)) << name;
      if (mid_event_[name]) continue;  // Which earlier ladder stands depends on the batches.
      ASSERT_EQ(book_of(*symbol), book_of(expected)) << name;
    }
    EXPECT_EQ(tape_of(rig_), tape_of(serial_));
  }

  const Messages& day_;
  Random random_;
  EngineRig rig_;
  EngineRig serial_;
  ReferenceBook reference_;
  std::map<std::string, bool> mid_event_;
  std::size_t sent_ = 0;
  std::size_t taken_ = 0;
  std::size_t streamed_ = 0;
};

class Streams : public OnBackend {
 protected:
  static u64 day_length() { return GetParam() == "gpu" ? 12'000 : 2500; }

  static double check(Feed feed, const Messages& day, u64 seed, u32 backlog = EngineConfig{}.stream_backlog) {
    SCOPED_TRACE(test_name(feed) + ", seed " + std::to_string(seed));
    EngineConfig config = small_engine(feed);
    config.depth = std::array{32U, 3U, 1U, 100U}.at(seed % 4);
    config.stream_backlog = backlog;
    return Lockstep(GetParam(), config, day, seed).play(seed % 3 == 0 ? 4 : 48, seed % 2 == 0 ? 1 : 6);
  }

  static Messages quiet_day(Feed feed, u64 seed, u32 messages_per_second = 0) {
    sim::Profile profile = sim::profile_named(seed % 2 == 0 ? "2025" : "hot");
    profile.symbols = 6;
    profile.resting_orders = 600;
    if (messages_per_second != 0) profile.messages_per_second = messages_per_second;
    return simulated_day(feed, {.profile = profile, .seed = seed}, day_length());
  }
};

TEST_P(Streams, CarryMostOfEveryFeedsOrdinaryDay) {
  u64 seed = 0;
  for (const Feed feed : kFeeds) {
    ++seed;
    EXPECT_GT(check(feed, quiet_day(feed, seed), seed), 0.6) << test_name(feed);
  }
}

TEST_P(Streams, FollowAFeedsClocksWithoutEnding) {
  u64 seed = 50;
  for (const Feed feed : {Feed::kPitch, Feed::kPillar}) {
    for (const u64 end = seed + 3; seed < end; ++seed) EXPECT_GT(check(feed, quiet_day(feed, seed, 5), seed), 0.6);
  }
}

TEST_P(Streams, GiveWayToBatchesUnderABacklog) {
  const double share = check(Feed::kItch, quiet_day(Feed::kItch, 7), 7, 20);
  EXPECT_GT(share, 0);
  EXPECT_LT(share, 0.9);
  EXPECT_EQ(check(Feed::kItch, quiet_day(Feed::kItch, 8), 8, 0), 0);
}

TEST_P(Streams, MarkABookAtTheMessageThatSpoilsIt) {
  for (const u64 seed : {11, 12}) {
    Random random(seed, 0);
    EXPECT_GT(check(Feed::kItch, with_holes(quiet_day(Feed::kItch, seed), random), seed), 0.2);
  }
  u64 seed = 20;
  for (const u32 ids : {6, 200}) {
    Random random(++seed, 0);
    check(Feed::kItch, hostile_orders(random, day_length() / 2, ids), seed);
  }
}

TEST_P(Streams, PlayOrdersThatShareIdsInFeedOrder) {
  u64 seed = 30;
  for (const Feed feed : kModifyingFeeds) {
    for (const u64 end = seed + 2; seed < end; ++seed) {
      Messages day = TangledFlow(feed, seed).messages;
      day.resize(std::min<std::size_t>(day.size(), day_length() / 2));
      EXPECT_GT(check(feed, day, seed), 0.3);
    }
  }
}

TEST_P(Streams, KeepTheLadderOfADeepSideThatFillsAndDrains) {
  for (const u64 seed : {40, 41, 43}) {
    Random random(seed, 0);
    EXPECT_GT(check(Feed::kItch, tides(random, day_length()), seed), 0.6);
  }
}

TEST_P(Streams, HoldALadderUntilItsEventEnds) {
  for (const u64 seed : {48, 49}) {
    Random random(seed, 0);
    Messages day = hostile_levels(random, day_length());
    std::erase_if(day, [&](const Bytes& message) { return message[0] == 'H' && random.chance(90); });
    EXPECT_GT(check(Feed::kIexDeep, day, seed), 0.3);
  }
}

TEST_P(Streams, GoRoundTheirMailboxesAndOnPastTheLengthOfOne) {
  const u64 messages = book::kStreamMessages + 8000;
  EngineRig rig(GetParam());
  const Itch abc;
  rig.run({abc.add(0, 'B', 100, 10'000)});
  for (u64 id = 1; id <= messages; ++id) {
    rig.send(std::array{abc.replace(id - 1, id, 100, 10'000 + id % 7 * 100)});
    if (id % 50 == 0) rig.drain();
  }
  rig.drain();
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
  EXPECT_EQ(rig.published("ABC").ladder(kBid), rig.engine.books().at(0).sides[kBid]);
  EXPECT_EQ(rig.use.orders, 1);
}

TEST_P(Streams, LeaveAKernelsCutOnlyTheRowsThatItsReaderLacks) {
  EngineRig rig(GetParam());
  const Itch abc;
  rig.run({abc.add(0, 'B', 100, 10'000)});
  for (u64 id = 1; id <= 20; ++id) {
    rig.send(std::array{abc.add(id, 'B', 100, 10'000 + id * 100)});
    rig.drain();
  }
  rig.engine.park();
  std::size_t levels = 0;
  rig.frames.on_changes = [&](const VenueChanges& changes) { levels += changes.rows.levels.size(); };
  rig.run({abc.status('H')});
  EXPECT_EQ(rig.published("ABC").halted, 1);
  EXPECT_EQ(levels, 0);
}

TEST_P(Streams, MarkABookThatOutgrowsTheTables) {
  for (const Anomaly full : {Anomaly::kLevelPoolFull, Anomaly::kOrderTableFull}) {
    EngineConfig config = small_engine();
    (full == Anomaly::kLevelPoolFull ? config.levels_max : config.orders_max) = 8;
    EngineRig rig(GetParam(), config);
    u64 id = 0;
    for (; id < 200 && rig.count(full) == 0; ++id) {
      ASSERT_TRUE(id == 0 || rig.published("ABC").ladder(kBid).size() == std::min<u64>(id, kDepthDefault));
      rig.send(std::array{Itch().add(id, 'B', 100, 10'000 + id * 100)});
      rig.drain();
      ASSERT_EQ(rig.published("ABC").incomplete, rig.count(full));
    }
    EXPECT_EQ(rig.count(full), 1);
  }
}

DW_TEST_ON(Streams, "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
