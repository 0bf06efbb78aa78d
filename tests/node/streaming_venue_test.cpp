// Whatever a subscriber asks of a venue that streams, each frame gives it the reference's books at the frame's
// sequence.
#include "common/link/subscriber.hpp"
#include "node/venue.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/scripted_lines.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/wide_ladder.hpp"
#include "tools/sim/fair_price.hpp"

namespace depthwall::test {
namespace {

class StreamingVenue : public OnBackend, public VenueListener {
 protected:
  void on_snapshot(const VenueImage& image, Nanos now) override { on_update(image, {}, 0, now); }

  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received*/, Nanos /*now*/) override {
    for (const Trade& trade : changes.trades) ASSERT_LT(std::exchange(last_trade, trade.sequence), trade.sequence);
    trades += changes.trades.size();
    std::set<std::pair<u32, u32>> slots;
    for (const auto& [address, level] : changes.rows.levels)
      ASSERT_TRUE(slots.emplace(address.symbol, address.slot).second);
    if (applied < image.info.sequence) ++frames;
    while (applied < image.info.sequence) reference.apply(Feed::kItch, day.at(applied++));
    for (const auto& [locate, book] : reference.books()) {
      const SymbolImage* symbol = image.find(locate);
      ASSERT_NE(symbol, nullptr);
      for (const Side side : {kBid, kAsk}) expect_side(image, *symbol, side, book.levels(side, kWideDepth));
    }
  }

  void expect_side(const VenueImage& image, const SymbolImage& symbol, Side side, std::vector<Level> levels) {
    if (symbol.wide_row != 0 && symbol.has_depth()) {
      ++wide_ladders;
      ASSERT_EQ(wide_ladder(image, symbol, side), levels) << "at " << applied;
    }
    levels.resize(std::min<std::size_t>(levels.size(), kDepthDefault));
    if (symbol.has_depth()) {
      ASSERT_EQ(symbol.ladder(side), levels) << "at " << applied;
    }
    if (interest.figures_pause != 0) return;
    ASSERT_EQ(symbol.quote().shares[side], levels.empty() ? 0 : levels[0].shares) << "at " << applied;
  }

  // Each interest has an equal part of the day.
  void play(const std::vector<Interest>& interests) {
    sim::Profile profile = sim::profile_named("hot");
    profile.symbols = 5;
    profile.resting_orders = 700;
    day = simulated_day(Feed::kItch, {.profile = profile}, 3000);
    Script script;
    Metrics metrics;
    Publisher publisher(nullptr, metrics);
    Venue venue("X", std::make_unique<ScriptedLines>(script), backend(), small_engine(), publisher, metrics, {},
                make_driver(GetParam(), small_engine()));
    Subscriber subscriber(publisher.connect_locally(), metrics, {.spelling = nullptr, .stale_after = kNever});
    Nanos now = kSecond;
    for (std::size_t sent = 0; applied < day.size() && !HasFailure();) {
      // The clock follows the feed, so that it is the same however slow the engine.
      if (sent < day.size() && sent < venue.head().info.sequence + 1 + sent % 9) {
        script.emplace_back(kLineA, packet_of(Feed::kItch, sent + 1, {&day[sent], 1}, 0));
        const Interest& due = interests[sent++ * interests.size() / day.size()];
        if (std::exchange(interest, due) != due || sent == 1) subscriber.ask_for(due);
        now += kMicrosecond;
      }
      if (venue.head().info.sequence == day.size()) now += kMicrosecond;
      venue.step(now);
      publisher.step(now);
      subscriber.step(*this, now);
    }
  }

  Messages day;
  Interest interest;
  ReferenceBook reference;
  u64 applied = 0;
  u64 frames = 0;
  u64 trades = 0;
  u64 last_trade = 0;
  u64 wide_ladders = 0;
};

TEST_P(StreamingVenue, GivesASubscriberToEverythingEachTradeOnce) {
  play({{}});
  EXPECT_GT(frames, day.size() / 10);
  EXPECT_EQ(trades, reference.tape.size());
}

TEST_P(StreamingVenue, FollowsASubscribersSymbolsAndWideLadders) {
  const std::string first = sim::symbol_name(0);
  const std::string third = sim::symbol_name(2);
  play({{false, true, {first}}, {false, true, {first, third}, {first}}, {true, true, {}, {third}}, {false, false}});
  EXPECT_GT(wide_ladders, day.size() / 20);
}

TEST_P(StreamingVenue, ServesASubscriberThatPausesOrLetsItsSummariesLag) {
  play({{.pause = 20 * kMicrosecond}, {.pause = 300 * kMicrosecond}, {.figures_pause = 400 * kMicrosecond}});
  EXPECT_EQ(trades, reference.tape.size());
}

DW_TEST_ON(StreamingVenue, "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
