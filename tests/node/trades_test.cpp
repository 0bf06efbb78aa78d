// Broken, corrected, unofficial and unstamped trades, from a feed's packets to the bars that subscribers are given.
#include "common/control/market.hpp"
#include "node/local_venue.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scripted_lines.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

// Open, high, low and close in dollars, then volume.
using Candle = std::array<i64, 5>;

control::Book reply_from(const VenueImage& image) {
  const SymbolImage& symbol = *image.by_name().find("ABC")->second;
  control::Book book;
  const BarSeries bars = symbol.bars();
  complete_book(book, symbol.volume(), symbol.turnover(), &bars);
  return book;
}

std::vector<Candle> candles_in(const control::Book& book) {
  std::vector<Candle> candles;
  for (const control::Bar& bar : book.bars()) {
    candles.push_back({bar.open() / kMillionthsInDollar, bar.high() / kMillionthsInDollar,
                       bar.low() / kMillionthsInDollar, bar.close() / kMillionthsInDollar,
                       static_cast<i64>(bar.volume())});
  }
  return candles;
}

// A node on scripted lines, and a subscriber that gets all of its frames.
class NodeRig final : public VenueListener {
 public:
  explicit NodeRig(Feed feed, const Backend& backend = {}, const EngineConfig& config = small_engine())
      : feed_(feed), venue_("ONE", lines(), backend, config, metrics_) {}

  void lose_a_message() { ++sequence_; }

  void send(const Messages& messages) {
    script_.emplace_back(kLineA, packet_of(feed_, sequence_, messages));
    sequence_ += messages.size();
    for (int i = 0; i < 3; ++i) {
      now_ += kSecond / 10;
      while (venue_.step(*this, now_) > 0) {
      }
    }
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*changes*/, Nanos /*received*/,
                 Nanos /*now*/) override {}

  [[nodiscard]] bool is_volume_partial() const { return venue_.image().info.volume_partial != 0; }

  // The subscriber's, once one from a snapshot of that is found to be the same.
  [[nodiscard]] control::Book reply() const {
    const Bytes snapshot = frame_of(venue_.image());
    Frame frame{};
    EXPECT_EQ(decode_frame(snapshot, frame), "");
    VenueImage downstream(frame.header.info);
    downstream.apply(frame);
    control::Book book = reply_from(venue_.image());
    EXPECT_EQ(reply_from(downstream).SerializeAsString(), book.SerializeAsString());
    return book;
  }

 private:
  std::unique_ptr<PacketSource> lines() {
    auto source = std::make_unique<ScriptedLines>(script_, feed_);
    source->unix_time = Deep().unix_time;
    return source;
  }

  Feed feed_;
  Script script_;
  Metrics metrics_;
  LocalVenue venue_;
  u64 sequence_ = 1;
  Nanos now_ = kHour;
};

Bytes iex_trade(char type, u32 dollars, u32 shares, u64 id, u8 flags = 0, Nanos later = 0) {
  return Deep{.unix_time = Deep().unix_time + later}
      .start(type, flags)
      .little(4, shares)
      .little(8, u64{dollars} * 10'000)
      .little(8, id);
}

Bytes pillar_trade(u16 type, u32 dollars, u32 shares, u32 id) {
  Fields fields = Pillar().start(type).little(4, id).little(4, u64{dollars} * 10'000).little(4, shares);
  return Pillar::sized(type == 111 ? fields.letter('O') : fields.little(1, 1).text("", 4));
}

class Breaks : public testing::TestWithParam<Feed> {
 protected:
  Breaks() {
    if (GetParam() == Feed::kPitch) rig.send({Pitch::time(36'000)});
    if (GetParam() == Feed::kPillar) rig.send({Pillar().time(), Pillar().mapping()});
  }

  static Bytes trade(u32 dollars, u32 shares, u32 id) {
    switch (GetParam()) {
      case Feed::kItch: return Itch().hidden(shares, dollars * 10'000, id);
      case Feed::kPitch: return Pitch().hidden(shares, u64{dollars} * 10'000, id);
      case Feed::kPillar: return pillar_trade(110, dollars, shares, id);
      default: return iex_trade('T', dollars, shares, id);
    }
  }

  static Bytes broken(u32 dollars, u32 shares, u32 id) {
    switch (GetParam()) {
      case Feed::kItch: return Itch().broken(id);
      case Feed::kPitch: return Pitch().broken(id);
      case Feed::kPillar: return Pillar().cancel_trade(id);
      default: return iex_trade('B', dollars, shares, id);
    }
  }

  NodeRig rig{GetParam()};
};

TEST_P(Breaks, ATradeAtTenTimesThePriceIsAsIfItHadNotBeen) {
  rig.send({trade(10, 100, 1), trade(14, 100, 2), trade(12, 100, 3), trade(100, 500, 4)});
  ASSERT_THAT(candles_in(rig.reply()), ElementsAre(Candle{10, 100, 10, 100, 800}));
  rig.send({broken(100, 500, 4)});
  const control::Book book = rig.reply();
  EXPECT_THAT(candles_in(book), ElementsAre(Candle{10, 14, 10, 12, 300}));
  EXPECT_EQ(std::tuple(book.volume(), book.vwap(), book.bars(0).approximate()),
            std::tuple(300, 12 * kMillionthsInDollar, false));
}

TEST_P(Breaks, SeveralMayComeAmongTradesInOnePacket) {
  rig.send({trade(1, 100, 1), trade(10, 100, 2), trade(99, 100, 3), broken(1, 100, 1), trade(11, 100, 4),
            broken(99, 100, 3)});
  EXPECT_THAT(candles_in(rig.reply()), ElementsAre(Candle{10, 11, 10, 11, 200}));
  rig.send({broken(10, 100, 2), broken(11, 100, 4)});
  EXPECT_THAT(candles_in(rig.reply()), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(On, Breaks, testing::ValuesIn(kFeeds), [](const auto& test) { return test_name(test.param); });

TEST(Trades, ACorrectedCrossHasItsNewVolume) {
  NodeRig rig(Feed::kPillar);
  rig.send({Pillar().time(), Pillar().mapping(), pillar_trade(111, 20, 900, 1), pillar_trade(110, 10, 100, 1)});
  for (const auto& [shares, candle] :
       {std::pair{400, Candle{20, 20, 10, 10, 500}}, {700, {20, 20, 10, 10, 800}}, {0, {10, 10, 10, 10, 100}}}) {
    rig.send({Pillar::sized(Pillar().start(113).little(4, 1).little(4, shares))});
    EXPECT_THAT(candles_in(rig.reply()), ElementsAre(candle));
    EXPECT_EQ(rig.reply().volume(), candle[4]);
  }
}

TEST(Trades, OddLotsAndExtendedHoursCountInVolumeButSetPricesOnlyBeforeTheFirstRegularTrade) {
  constexpr u8 kOdd = 0x20;
  constexpr u8 kExtended = 0x40;
  NodeRig rig(Feed::kIexDeep);
  rig.send({iex_trade('T', 9, 5, 1, kExtended | kOdd), iex_trade('T', 50, 1, 2, kOdd, kSecond),
            iex_trade('T', 10, 100, 3, 0, kSecond), iex_trade('T', 2, 1, 4, kOdd, kSecond),
            iex_trade('T', 60, 1, 5, kOdd, 2 * kSecond), iex_trade('T', 70, 100, 6, kExtended, 3 * kSecond)});
  const control::Book book = rig.reply();
  EXPECT_THAT(candles_in(book), ElementsAre(Candle{9, 9, 9, 9, 5}, Candle{10, 10, 10, 10, 102},
                                            Candle{10, 10, 10, 10, 1}, Candle{10, 10, 10, 10, 100}));
  EXPECT_EQ(book.volume(), 208);
  EXPECT_EQ(std::tuple(book.bars(0).unofficial(), book.bars(1).unofficial(), book.bars(2).unofficial()),
            std::tuple(true, false, true));
}

TEST(Trades, OneBeforeTheFeedToldTheTimeGoesToTheSessionsStartAndCanStillBeBroken) {
  NodeRig rig(Feed::kPitch);
  rig.send({Pitch().hidden(100, 990'000, 1)});
  rig.send({Pitch::time(36'000), Pitch().hidden(100, 100'000, 2)});
  ASSERT_THAT(candles_in(rig.reply()), ElementsAre(Candle{99, 99, 10, 10, 200}));
  EXPECT_EQ(rig.reply().bars(0).start_unix_ns(), Deep().unix_time);
  rig.send({Pitch().broken(1)});
  EXPECT_THAT(candles_in(rig.reply()), ElementsAre(Candle{10, 10, 10, 10, 100}));
}

TEST(Trades, OneWithAStampOfZeroGoesToTheSessionsStart) {
  NodeRig rig(Feed::kIexDeep);
  rig.send({iex_trade('T', 10, 100, 1), iex_trade('T', 11, 100, 2, 0, -Deep().unix_time)});
  EXPECT_THAT(candles_in(rig.reply()), ElementsAre(Candle{10, 11, 10, 11, 200}));
}

TEST(Trades, ABarIsApproximateIfItsChannelLackedMessages) {
  NodeRig rig(Feed::kPitch);
  rig.send({Pitch().unit_clear(), Pitch::time(36'000), Pitch().hidden(100, 10'000, 1)});
  EXPECT_FALSE(rig.is_volume_partial());
  rig.lose_a_message();
  rig.send({Pitch::time(36'001), Pitch().hidden(100, 10'000, 2)});
  for (int heartbeat = 0; heartbeat < 5; ++heartbeat) rig.send({Pitch::time(36'001)});  // Until the gap is given up.
  const control::Book book = rig.reply();
  ASSERT_EQ(book.bars_size(), 2);
  EXPECT_EQ(std::pair(book.bars(0).approximate(), book.bars(1).approximate()), std::pair(false, true));
  EXPECT_TRUE(rig.is_volume_partial());
}

// Its log holds four trades.
class SmallLedger : public testing::Test {
 protected:
  static EngineConfig config() {
    EngineConfig config = small_engine();
    config.log_trades = 4;
    return config;
  }

  void take(u64 id, u32 dollars, Nanos second, TradeKind kind = TradeKind::kHidden) {
    const Itch abc{.time = 10 * kHour + second * kSecond};
    rig.send({kind == TradeKind::kBreak ? abc.broken(id) : abc.hidden(100, dollars * 10'000, id)});
  }

  NodeRig rig{Feed::kItch, {}, config()};
};

TEST_F(SmallLedger, ABarWithForgottenTradesLosesTheBrokenPriceAndIsMarked) {
  for (const u64 id : {1, 2, 3, 4, 5}) take(id, id == 1 ? 6 : 11, 1);
  take(6, 100, 1);
  take(6, 0, 1, TradeKind::kBreak);
  const control::Book book = rig.reply();
  EXPECT_THAT(candles_in(book), ElementsAre(Candle{6, 10, 6, 10, 500}));
  EXPECT_TRUE(book.bars(0).approximate());
  EXPECT_FALSE(rig.is_volume_partial());
}

TEST_F(SmallLedger, ABreakOfAForgottenTradeMarksTheVolumeAndTheBarsThatMayHoldIt) {
  for (const u64 id : {1, 2, 3, 4, 5}) take(id, 10, static_cast<Nanos>(id));
  take(1, 0, 5, TradeKind::kBreak);
  const control::Book book = rig.reply();
  EXPECT_TRUE(rig.is_volume_partial());
  EXPECT_EQ(std::pair(book.bars(0).approximate(), book.bars(1).approximate()), std::pair(true, false));
}

}  // namespace
}  // namespace depthwall::test
