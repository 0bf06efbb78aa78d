#include <gmock/gmock.h>

#include "feeds/decode.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"
#include "tools/sim/fair_price.hpp"
#include "tools/sim/live_exchange.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

struct Day {
  Day(Feed feed, const ExchangeConfig& config, u64 messages, Nanos until = kNever) {
    SimFeed source(feed, config, messages);
    Bytes packet(SimFeed::kPacketBytesMax);
    while (!source.finished() && source.next_time() <= until) {
      const bool counts = source.sent() > source.opening_events();
      const u32 bytes = source.write_packet(network_framing(feed), packet.data(), {.until = until}).bytes;
      for (u32 i = 0; i < bytes; ++i) digest = digest * 1'000'003 + packet[i];
      BlockWalk walk(network_framing(feed), packet.data(), bytes);
      u32 length = 0;
      while (const u8* message = walk.next(length)) {
        reference.apply(feed, {message, length});
        const Message decoded = decode(feed, message, length);
        EXPECT_FALSE(decoded.unlisted_code || decoded.extended || decoded.action == Action::kTruncated);
        if (decoded.action == Action::kImbalance) imbalances.push_back(decoded);
        if (decoded.action == Action::kPriorClose) prior_closes.push_back(decoded.price);
        if (!counts) continue;
        ++types[message[0]];
        ++traded;
        if (load_big<2>(message + 1) == 1) ++on_busiest;
      }
    }
  }

  [[nodiscard]] double percent(u8 type) const { return 100 * types.at(type) / traded; }

  [[nodiscard]] u64 books_checksum() const {
    u64 sum = 0;
    u16 number = 0;
    for (const auto& [key, book] : reference.books()) {
      for (const Side side : {kBid, kAsk}) {
        for (const Level& level : book.levels(side)) {
          const u64 place =
              scramble(static_cast<u64>(level.price / (kDollar / 1'000'000)) << 17 | u64{number} << 1 | side);
          sum += scramble(scramble(place + level.shares) + level.orders);
        }
      }
      ++number;
    }
    return sum;
  }

  ReferenceBook reference;
  std::vector<Message> imbalances;
  std::vector<Price> prior_closes;
  u64 digest = 0;
  std::map<u8, double> types;
  double traded = 0;
  double on_busiest = 0;
};

Profile small(const std::string& name) { return profile_named(name).fitted_to(100'000); }

TEST(Simulator, ASeedGivesTheSameDayOnAnyNumberOfThreads) {
  const u64 digest = Day(Feed::kItch, {small("2019"), Load::kBursts, 5, 0, 1}, 60'000).digest;
  EXPECT_EQ(Day(Feed::kItch, {small("2019"), Load::kBursts, 5, 0, 3}, 60'000).digest, digest);
  EXPECT_NE(Day(Feed::kItch, {small("2019"), Load::kBursts, 6, 0, 1}, 60'000).digest, digest);
}

TEST(Simulator, MessagesFollowTheProfilesMixAndBooksStaySound) {
  const std::map<std::string, std::array<double, 4>> mixes{{"2019", {44, 43, 8, 2.5}}, {"2025", {36, 34, 24, 2.3}}};
  for (const auto& [name, mix] : mixes) {
    const Day day(Feed::kItch, {small(name)}, 400'000);
    EXPECT_THAT((std::array{day.percent('A'), day.percent('D'), day.percent('U'), day.percent('E')}),
                testing::Pointwise(testing::DoubleNear(1.5), mix));
    for (const auto& [locate, book] : day.reference.books()) {
      EXPECT_FALSE(book.incomplete);
      EXPECT_LT(book.levels(kBid).at(0).price, book.levels(kAsk).at(0).price);
    }
  }
}

TEST(Simulator, TheHotProfilePutsHalfOfAllMessagesOnOneSymbol) {
  const Day day(Feed::kItch, {small("hot")}, 200'000);
  EXPECT_NEAR(day.on_busiest / day.traded, 0.5, 0.03);
  EXPECT_GT(day.percent('U'), 25);
}

TEST(Simulator, VenuesQuoteAroundOnePriceInEitherFeed) {
  const Profile profile = profile_named("2019").fitted_to(8000);
  const Nanos until = kOpeningTime + 10 * kSecond;
  const Day itch(Feed::kItch, {.profile = profile, .venue = 0}, UINT64_MAX, until);
  const Day deep(Feed::kIexDeep, {.profile = profile, .venue = 1}, UINT64_MAX, until);
  std::map<std::string, Price> bids;
  for (const auto& [key, book] : itch.reference.books()) bids[book.name] = book.levels(kBid).at(0).price;
  ASSERT_EQ(bids.size(), deep.reference.books().size());
  for (const auto& [key, book] : deep.reference.books()) {
    EXPECT_THAT(book.levels(kAsk).at(0).price - bids.at(book.name),
                testing::AllOf(testing::Gt(0), testing::Lt(kDollar / 5)));
  }
}

TEST(Simulator, ASeedsBooksAreThoseOfEveryRelease) {
  EXPECT_EQ(Day(Feed::kItch, {small("2025")}, 100'000).books_checksum(), 0xCE77DC14BA71BF9B);
  EXPECT_EQ(Day(Feed::kIexDeep, {small("2025")}, 100'000).books_checksum(), 0x567AEF238DA1D429);
}

TEST(Simulator, ImbalancesLeadUpToEachAuctionAndAreThenWithdrawn) {
  Profile slow = profile_named("2019");
  slow.symbols = 1;
  slow.resting_orders = 20;
  slow.messages_per_second = 20;
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep}) {
    std::vector<std::optional<Auction>> phases;
    for (const Message& said : Day(feed, {slow}, UINT64_MAX, kClosingTime + kMinute).imbalances) {
      const Nanos time = said.time - (feed == Feed::kItch ? 0 : 1'767'330'000 * kSecond);  // 2026-01-02 in New York.
      const bool opens = time < kOpeningTime + 30 * kSecond;
      const bool closes = time >= kClosingTime - 10 * kMinute && time < kClosingTime;
      ASSERT_EQ(said.shares != 0, opens || closes) << "at " << said.time;
      const std::optional<Auction> phase = said.shares != 0 ? std::optional(said.auction) : std::nullopt;
      if (phases.empty() || phases.back() != phase) phases.push_back(phase);
      if (!phase) continue;
      EXPECT_GT(said.other_id, said.shares);
      EXPECT_NEAR(said.price / 100.0, fair_price(1, 0, time), kCent);
    }
    EXPECT_THAT(phases, testing::ElementsAre(Auction::kOpening, std::nullopt, Auction::kClosing, std::nullopt));
  }
  EXPECT_FALSE(imbalance_at(1, 5000, kOpeningTime)) << "a quiet symbol has none";
}

TEST(Simulator, DeepListsEachSymbolWithAPriorCloseNearItsOpen) {
  const Day day(Feed::kIexDeep, {small("2019")}, 2000);
  ASSERT_EQ(day.prior_closes.size(), small("2019").symbols);
  for (u32 symbol = 0; symbol < day.prior_closes.size(); ++symbol) {
    EXPECT_NEAR(day.prior_closes[symbol] / 100.0 / fair_price(1, symbol, kOpeningTime), 1, 0.021);
  }
}

TEST(Simulator, AnOutageTakesOnlyItsOwnShareOfABacklog) {
  LiveConfig config{.messages = 20'000, .packet_messages = 1, .lines = 2};
  config.exchange.profile = profile_named("2019").fitted_to(config.messages);
  config.exchange.profile.messages_per_second = 10'000;
  config.faults = {.outage = 100 * kMillisecond, .outage_period = kSecond};
  LiveExchange exchange(config, [](u32, ByteView, u32) {});
  exchange.step(kHour);
  while (exchange.step(kHour + kSecond - 1) > 0) {
  }
  const u64 dropped = std::max(exchange.lines()[0].dropped(), exchange.lines()[1].dropped());
  EXPECT_NEAR(dropped, 1000, 10);
}

TEST(MatchingBook, FillsByPriceAndThenTimeUpToTheLimit) {
  MatchingBook book;
  for (const Resting& order : {Resting{1, 101, 10}, {2, 100, 10}, {3, 100, 10}, {4, 102, 10}}) book.rest(kAsk, order);
  std::vector<u64> filled;
  while (const std::optional<Resting> fill = book.match(kBid, 101, 99)) filled.push_back(fill->id);
  EXPECT_THAT(filled, testing::ElementsAre(2, 3, 1));
}

}  // namespace
}  // namespace depthwall::sim
