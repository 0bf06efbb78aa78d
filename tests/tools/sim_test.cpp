#include <gmock/gmock.h>

#include "tools/reference/reference_book.hpp"
#include "tools/sim/sim_feed.hpp"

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
        if (!counts) continue;
        ++types[message[0]];
        ++traded;
        if (load_big<2>(message + 1) == 1) ++on_busiest;
      }
    }
  }

  [[nodiscard]] double percent(u8 type) const { return 100 * types.at(type) / traded; }

  ReferenceBook reference;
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

TEST(MatchingBook, FillsByPriceAndThenTimeUpToTheLimit) {
  MatchingBook book;
  for (const Resting& order : {Resting{1, 101, 10}, {2, 100, 10}, {3, 100, 10}, {4, 102, 10}}) book.rest(kAsk, order);
  std::vector<u64> filled;
  while (const std::optional<Resting> fill = book.match(kBid, 101, 99)) filled.push_back(fill->id);
  EXPECT_THAT(filled, testing::ElementsAre(2, 3, 1));
}

}  // namespace
}  // namespace depthwall::sim
