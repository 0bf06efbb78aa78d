// The simulator's dates and its overnight session, and what the product makes of them.
#include <fmt/core.h>

#include <sstream>

#include "common/base/time_text.hpp"
#include "common/market/market_text.hpp"
#include "tests/support/process.hpp"
#include "tests/support/simulated_day.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr u64 kMessages = 3000;
constexpr std::array kFeeds{Feed::kItch, Feed::kIexDeep, Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar};

Nanos instant(const std::string& text) { return parse_time(text, "test").first_from(0); }

sim::ExchangeConfig overnight(const std::string& date) {
  return {.profile = sim::profile_named("2019").fitted_to(kMessages), .day = {parse_date(date, "test"), true}};
}

TEST(OvernightSimulator, RunsFromNineOnTheEveToEightWhateverTheClockDoes) {
  for (const auto& [eve, date, hours] : {std::tuple{"2026-01-01", "2026-01-02", 23},
                                         {"2026-07-14", "2026-07-15", 23},
                                         {"2026-03-07", "2026-03-08", 22},
                                         {"2026-10-31", "2026-11-01", 24},
                                         {"2026-11-01", "2026-11-02", 23}}) {
    const Messages deep = simulated_day(Feed::kIexDeepPlus, overnight(date), kMessages);
    const Messages itch = simulated_day(Feed::kItch, overnight(date), kMessages);
    const Nanos first = ReferenceBook::time_of(Feed::kIexDeep, deep.front());
    const Nanos last = ReferenceBook::time_of(Feed::kIexDeep, deep.back());
    EXPECT_EQ(first / kSecond, instant(eve + std::string(" 21:00")) / kSecond);
    EXPECT_EQ(last, instant(date + std::string(" 20:00")));
    EXPECT_EQ(last / kSecond - first / kSecond, hours * 3600);
    ASSERT_EQ(itch.size(), deep.size());
    for (std::size_t i = 0; i < itch.size(); ++i) {
      ASSERT_EQ(ReferenceBook::time_of(Feed::kItch, itch[i]),
                new_york_time_of_day(ReferenceBook::time_of(Feed::kIexDeep, deep[i])))
          << date;
    }
  }
}

TEST(OvernightSimulator, PitchSaysItsDateAtTheStartAndAfterMidnight) {
  std::vector<std::pair<Nanos, u64>> references;
  for (const Bytes& message : simulated_day(Feed::kPitch, overnight("2026-07-15"), kMessages)) {
    if (message[1] == 0xB1)
      references.emplace_back(load_little<4>(&message[2]) * kSecond, load_little<4>(&message[14]));
    if (message[1] != 0x20) continue;
    ASSERT_EQ(message.size(), 10);
    ASSERT_EQ(references.back().first / kSecond + load_little<4>(&message[2]), load_little<4>(&message[6]));
  }
  EXPECT_THAT(references, ElementsAre(testing::Pair(instant("2026-07-14 00:00"), 20'260'715),
                                      testing::Pair(instant("2026-07-15 00:00"), 20'260'715)));
}

TEST(OvernightSimulator, NewerItchNamesTheNightSessionUntilFour) {
  sim::ExchangeConfig config = overnight("2026-07-15");
  const Messages older = simulated_day(Feed::kItch, config, kMessages);
  config.is_itch_5_2 = true;
  const Messages newer = simulated_day(Feed::kItch, config, kMessages);
  for (std::size_t i = 0; i < older.size(); ++i) {
    const Nanos time = ReferenceBook::time_of(Feed::kItch, older[i]);
    Bytes expected = older[i];
    if (expected[0] == 'R') expected.push_back('N');
    expected.insert(expected.begin(), time >= 21 * kHour || time < 4 * kHour ? 1 : 2);
    ASSERT_EQ(newer.at(i), expected);
  }
}

TEST(OvernightSimulator, ALineKeepsItsRateAndFridayIsFollowedByMonday) {
  sim::LiveConfig config{.exchange = overnight("2026-01-02"), .messages = kMessages, .sessions = 2};
  config.exchange.profile.messages_per_second = 1000;
  config.changes_date = true;
  sim::LiveExchange exchange(config, [](u32, ByteView, u32) {});
  Nanos now = kHour;
  for (; now <= kHour + 2 * kSecond; now += kMillisecond) exchange.step(now);
  EXPECT_EQ(exchange.feed().sent(), 2001);
  for (; !exchange.finished() && now < kHour + kMinute; now += kMillisecond) exchange.step(now);
  EXPECT_EQ(exchange.feed().day().unix_time(exchange.feed().time()), instant("2026-01-05 20:00"));
}

// As `book` prints them, from the messages that the simulator had sent by then.
std::string books_at(const sim::ExchangeConfig& config, Nanos unix_time) {
  ReferenceBook reference;
  for (const Bytes& message : simulated_day(Feed::kIexDeepPlus, config, kMessages)) {
    if (ReferenceBook::time_of(Feed::kIexDeep, message) <= unix_time) reference.apply(Feed::kIexDeepPlus, message);
  }
  std::string rows;
  for (const auto& [key, book] : reference.books()) {
    for (const Side side : {kBid, kAsk}) {
      int number = 0;
      for (const Level& level : book.levels(side)) {
        rows += fmt::format("{},{},{},{}.{:04},{}\n", book.name, side == kBid ? 'B' : 'S', ++number,
                            level.price / kDollar, level.price % kDollar / (kDollar / 10'000), level.shares);
      }
    }
  }
  return rows;
}

// DEEP does not count orders.
std::string without_orders(const std::string& csv) {
  std::istringstream lines(csv.substr(csv.find('\n') + 1));
  std::string rows;
  for (std::string line; std::getline(lines, line);) rows += line.substr(0, line.rfind(',')) + '\n';
  return rows;
}

TEST(OvernightSimulator, EveryFeedsFileHasTheReferencesBooksOnBothSidesOfMidnight) {
  const TempFolder folder;
  for (const auto& [date, times] :
       {std::pair<std::string, Words>{"2026-03-08", {"2026-03-07 23:58", "2026-03-08 03:02"}},
        {"2026-11-01", {"2026-11-01 01:30 EDT", "2026-11-01 01:30 EST"}}}) {
    for (const Feed feed : kFeeds) {
      const std::string file = folder.path(fmt::format("{}.pcap", name_of(feed)));
      ASSERT_EQ(run({"sim", "--feed", std::string(name_of(feed)), "--overnight", "--date", date, "--messages",
                     std::to_string(kMessages), "--output", file})
                    .code,
                0);
      for (const std::string& time : times) {
        const Outcome shown = run({"book", file, "--at", time, "--depth", "all", "--format", "csv", "--backend", "cpu",
                                   "--max-orders", "10000"});
        EXPECT_EQ(shown.code, 0) << shown.err;
        EXPECT_TRUE(without_orders(shown.out) == books_at(overnight(date), instant(time))) << file << " at " << time;
      }
    }
  }
}

TEST(OvernightSimulator, RefusesWhatItCannotDo) {
  for (const auto& [flags, sign] : {std::pair<Words, std::string>{{"--date", "2026-02-30"}, "not a date"},
                                    {{"--date", "2006-06-01"}, "2007-01-02 or later"},
                                    {{"--overnight", "--rate", "5"}, "needs --line-a"},
                                    {{"--overnight", "--load", "bursts"}, "leave out --load"},
                                    {{"--feed", "pitch", "--itch-version", "5.2"}, "needs --feed itch"}}) {
    const Outcome outcome = run(Words{"sim", "--output", "-"} + flags);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(sign));
  }
}

}  // namespace
}  // namespace depthwall::test
