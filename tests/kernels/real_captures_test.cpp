// Checks against what the exchanges themselves sent.
#include "feeds/decode.hpp"
#include "tests/support/captured_messages.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {
namespace {

std::string symbol_in(const Bytes& message) {
  const std::string padded(message.begin() + 10, message.begin() + 18);
  return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

// Bid size, bid, ask, ask size.
using Quote = std::array<u64, 4>;
using QuoteHistory = std::map<std::string, std::vector<std::pair<u64, Quote>>>;

void note_change(QuoteHistory& history, const Bytes& message, const Quote& quote) {
  auto& changes = history[symbol_in(message)];
  if (quote != (changes.empty() ? Quote{} : changes.back().second))
    changes.emplace_back(load_little<8>(&message[2]), quote);
}

// TOPS shows the price at which the summed size first reaches a round lot, and that sum.
Quote quote_of(const SymbolImage& symbol) {
  const std::set<std::string> lots_of_40{"GOOG", "INTU", "KEYS", "MELI", "SPY"};
  const u64 lot = lots_of_40.contains(text_of(symbol.name)) ? 40 : 100;
  Quote quote{};
  for (const Side side : {kBid, kAsk}) {
    u64 shares = 0;
    for (const Level& level : symbol.ladder(side)) {
      shares += level.shares;
      if (shares < lot) continue;
      quote[side == kBid ? 0 : 3] = shares;
      quote[side == kBid ? 1 : 2] = level.price / 100'000;
      break;
    }
  }
  return quote;
}

using RealCaptures = OnBackend;

TEST_P(RealCaptures, DeepBooksReproduceIexsOwnTopsQuotes) {
  DW_NEEDS_CAPTURES();
  const Messages deep = messages_in(capture("iex/deep-2026-07-13.pcap.zst"), Framing::kIexTp);
  const Messages tops = messages_in(capture("iex/tops-2026-07-13.pcap.zst"), Framing::kIexTp);
  QuoteHistory theirs;
  for (const Bytes& quote : tops) {
    if (quote[0] != 'Q') continue;
    note_change(theirs, quote,
                {load_little<4>(&quote[18]), load_little<8>(&quote[22]), load_little<8>(&quote[30]),
                 load_little<4>(&quote[38])});
  }

  QuoteHistory ours;
  EngineRig rig(GetParam(), small_engine(Feed::kIexDeep));
  for (const Bytes& message : deep) {
    rig.send({&message, 1});
    if (message[0] != '8' && message[0] != '5') continue;
    rig.drain();
    note_change(ours, message, quote_of(rig.published(symbol_in(message))));
  }

  // The two captures stop at different times.
  const u64 overlap_end = std::min(load_little<8>(&deep.back()[2]), load_little<8>(&tops.back()[2]));
  std::size_t compared = 0;
  for (QuoteHistory* history : {&ours, &theirs}) {
    for (auto& [symbol, changes] : *history)
      std::erase_if(changes, [&](const auto& change) { return change.first > overlap_end; });
    std::erase_if(*history, [](const auto& entry) { return entry.second.empty(); });
  }
  for (const auto& [symbol, changes] : theirs) {
    EXPECT_TRUE(ours[symbol] == changes) << symbol << ": " << ours[symbol].size() << " against " << changes.size();
    compared += changes.size();
  }
  EXPECT_EQ(ours.size(), theirs.size());
  EXPECT_EQ(compared, 121'999);
}

TEST_P(RealCaptures, NoticesGiveTheExchangesPrices) {
  DW_NEEDS_CAPTURES();
  EngineRig iex(GetParam(), small_engine(Feed::kIexDeep));
  for (const Bytes& message : messages_in(capture("iex/deep-2026-07-13.pcap.zst"), Framing::kIexTp)) {
    if (message[0] == 'D') iex.send({&message, 1});
  }
  iex.drain();
  EXPECT_EQ(iex.published("ZEXIT").notices().prior_close, 10 * kDollar);

  EngineRig itch(GetParam());
  std::vector<Addressed<Notices>> notices;
  itch.frames.on_changes = [&](const VenueChanges& changes) {
    std::ranges::copy(changes.rows.notices, std::back_inserter(notices));
  };
  itch.send(messages_in(capture("itch/nasdaq-packets/NetOrderImbalanceIndicatorMessage.pcap"), Framing::kMoldUdp64));
  itch.drain();
  ASSERT_EQ(notices.size(), 1);
  const Imbalance& notice = notices[0].row.imbalance;
  EXPECT_EQ(std::tuple(notice.auction, notice.price, notice.paired, notice.shares),
            std::tuple(Auction::kOpening, 46'440'000'000, 1, 0));
}

DW_TEST_ON(RealCaptures, "cpu", "gpu");

TEST(RealPackets, EveryNasdaqMessageHasItsKnownLayout) {
  DW_NEEDS_CAPTURES();
  std::set<char> types;
  for (const char* folder : {"itch/nasdaq-packets", "itch/nasdaq-rewrapped"}) {
    for (const auto& file : std::filesystem::directory_iterator(capture(folder))) {
      for (const Bytes& bytes : messages_in(file.path(), Framing::kMoldUdp64)) {
        const Message message = itch::decode(bytes.data(), static_cast<u32>(bytes.size()));
        EXPECT_EQ(bytes.size(), itch::message_bytes(bytes[0])) << file.path();
        EXPECT_FALSE(message.unlisted_code || message.action == Action::kUnusable) << file.path();
        EXPECT_LT(message.time, kDay) << file.path();
        types.insert(static_cast<char>(bytes[0]));
      }
    }
  }
  EXPECT_THAT(types, testing::IsSupersetOf({'A', 'C', 'D', 'E', 'F', 'H', 'P', 'Q', 'U', 'X'}));
}

}  // namespace
}  // namespace depthwall::test
