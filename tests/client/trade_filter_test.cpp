#include "common/client/trade_filter.hpp"

#include <gtest/gtest.h>

#include "common/base/clock.hpp"

namespace depthwall::test {
namespace {

struct Print {
  std::string venue = "XNAS";
  std::uint64_t session = 7;
  std::uint64_t sequence = 100;
  Nanos time = 10 * kHour;
  control::Trade::Kind kind = control::Trade::DISPLAYED;
  std::string state = "live";
  std::uint32_t channel = 0;
  Nanos unix_time = 0;
};

// Whether the last of them passes, after the default one.
bool passes(std::vector<Print> prints) {
  prints.insert(prints.begin(), Print{});
  client::TradeFilter filter;
  control::Update update;
  for (const Print& print : prints) {
    update.Clear();
    control::Venue& venue = *update.mutable_status()->add_venues();
    venue.set_venue(print.venue);
    venue.set_state(print.state);
    control::Trade& trade = *update.add_trades();
    trade.set_venue(print.venue);
    trade.set_session(print.session);
    trade.set_sequence(print.sequence);
    trade.set_time_ns(print.time);
    trade.set_time_unix_ns(print.unix_time);
    trade.set_kind(print.kind);
    trade.set_channel(print.channel);
    filter.drop_repeats(update);
  }
  return update.trades_size() == 1;
}

TEST(ClientTradeFilter, FollowsEachChannelAndItsRestartsApart) {
  const auto on = [](std::uint32_t channel, std::uint64_t sequence, Nanos after) {
    return Print{.session = 7 + 2 * channel, .sequence = sequence, .time = 10 * kHour + after, .channel = channel};
  };
  EXPECT_TRUE(passes({on(1, 50, 5), on(2, 40, 5)}));
  EXPECT_FALSE(passes({on(1, 50, 5), on(2, 40, 5), on(3, 30, 5), on(1, 50, 5)}));
  EXPECT_FALSE(passes({on(1, 49, 9), on(1, 50, 5), on(1, 49, 9)}));
  EXPECT_TRUE(passes({on(1, 50, 5), on(1, 3, 6)}));
}

TEST(ClientTradeFilter, DropsWhatTheSessionHasAlreadyBrought) {
  EXPECT_FALSE(passes({{}}));
  EXPECT_FALSE(passes({{.sequence = 99, .time = 10 * kHour - kMinute}}));
  EXPECT_FALSE(passes({{.sequence = 9, .time = 9 * kHour, .state = "recovering"}}));
  const Print broken{.sequence = 101, .time = 9 * kHour, .kind = control::Trade::BREAK};
  EXPECT_FALSE(passes({broken, broken}));
  EXPECT_FALSE(passes({broken, {}}));
  EXPECT_FALSE(passes({{.session = 9}, {}}));
}

TEST(ClientTradeFilter, KnowsARepeatAcrossMidnightAndANewDayAtTheSameHour) {
  const Print before{.session = 9, .sequence = 5, .time = kDay - kSecond, .channel = 1};
  EXPECT_FALSE(passes({before, {.session = 9, .sequence = 6, .time = kSecond, .channel = 1}, before}));
  EXPECT_TRUE(passes({{.session = 9, .unix_time = 20'000 * kDay}, {.session = 9, .unix_time = 20'001 * kDay}}));
}

TEST(ClientTradeFilter, PassesOtherVenuesSessionsAndDays) {
  EXPECT_TRUE(passes({{.sequence = 101}}));
  EXPECT_TRUE(passes({{.venue = "IEXG"}}));
  EXPECT_TRUE(passes({{.session = 9}}));
  EXPECT_TRUE(passes({{.session = 0}, {.session = 0}}));
  EXPECT_TRUE(passes({{.sequence = 9, .time = 10 * kHour - kMinute - 1}}));
}

}  // namespace
}  // namespace depthwall::test
