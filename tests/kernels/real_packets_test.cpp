// Single packets that IEX, Cboe and NYSE sent. The expected fields were read from the bytes by a separate script.
#include "feeds/decode.hpp"
#include "node/capture/open_capture.hpp"
#include "tests/support/captured_messages.hpp"
#include "tests/support/dated_captures.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {
namespace {

using testing::FieldsAre;

class RealOrderPackets : public testing::Test {
 protected:
  void SetUp() override { DW_NEEDS_CAPTURES(); }

  static Message read(Feed feed, const std::string& file, std::size_t place = 0) {
    const Bytes bytes = messages_in(capture(file + ".pcap"), network_framing(feed)).at(place);
    return decode(feed, bytes.data(), bytes.size());
  }

  static auto terms(const Message& message) {
    return std::tuple(message.action, message.order, message.shares, message.price);
  }
  static std::string name(const Message& message) { return text_of(unpacked_long_name(message.name)); }
  static Nanos at(Nanos hour, Nanos minute, Nanos second, Nanos rest) {
    return hour * kHour + minute * kMinute + second * kSecond + rest;
  }
};

TEST_F(RealOrderPackets, EachFileIsKnownByItsContentAndEveryMessageByItsLayout) {
  for (const auto& [feed, folder] :
       {std::pair(Feed::kIexDeepPlus, "iex/deep-plus-packets"), {Feed::kPitch, "pitch"}, {Feed::kPillar, "pillar"}}) {
    int messages = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(capture(folder))) {
      if (file.path().extension() != ".pcap" || file.path().stem() == "Heartbeat") continue;
      EXPECT_EQ(open_capture(file.path(), {}, kFlatOut)->feed(), feed) << file;
      for (const Bytes& bytes : messages_in(file.path(), network_framing(feed))) {
        const Message message = decode(feed, bytes.data(), bytes.size());
        EXPECT_THAT(message.action,
                    testing::Not(testing::AnyOf(Action::kUnknown, Action::kTruncated, Action::kUnusable)))
            << file;
        EXPECT_FALSE(message.extended || message.unlisted_code) << file;
        ++messages;
      }
    }
    EXPECT_GT(messages, 15);
  }
}

TEST_F(RealOrderPackets, DeepPlus) {
  const auto from = [](const std::string& file) { return read(Feed::kIexDeepPlus, "iex/deep-plus-packets/" + file); };
  const Message add = from("a_AddOrder");
  EXPECT_THAT(terms(add), FieldsAre(Action::kAdd, 27866022694354954, 100, 136'500'000));
  EXPECT_EQ(std::tuple(name(add), add.side, add.time),
            std::tuple("IBKR", kAsk, instant("2024-10-01 08:54:42.503661342")));
  EXPECT_THAT(terms(from("M_OrderModify")), FieldsAre(Action::kModify, 27866022694355118, 200, 138'330'000));
  EXPECT_THAT(terms(from("R_OrderDelete")), FieldsAre(Action::kDelete, 27866022694354954, 0, 0));
  EXPECT_THAT(terms(from("L_OrderExecuted")), FieldsAre(Action::kExecute, 27866022694354957, 100, 138'000'000));
  EXPECT_EQ(from("L_OrderExecuted").other_id, 27866022694354968);
  EXPECT_THAT(terms(from("T_Trade")), FieldsAre(Action::kTrade, 0, 100, 137'330'000));
  EXPECT_EQ(from("T_Trade").trade_kind, TradeKind::kHidden);
  const Message broken = from("B_TradeBreak");
  EXPECT_EQ(std::tuple(name(broken), broken.trade_kind, broken.other_id),
            std::tuple("TFC", TradeKind::kBreak, 27866022694355438));
}

TEST_F(RealOrderPackets, Pitch) {
  const auto from = [](const std::string& file, std::size_t place) {
    return read(Feed::kPitch, "pitch/" + file, place);
  };
  const Message time = from("byx-packets/MultipleMessages", 0);
  EXPECT_EQ(std::pair(time.action, time.time), std::pair(Action::kSetClock, at(9, 30, 0, 0)));
  const Message add = from("byx-packets/MultipleMessages", 1);
  EXPECT_THAT(terms(add), FieldsAre(Action::kAdd, 4108605069095453401, 8200, 11'330'000));
  EXPECT_EQ(std::tuple(name(add), add.side, add.time, add.time_is_offset), std::tuple("YANG", kBid, 754'000, true));
  EXPECT_EQ(from("byx-packets/AddOrderShortMessage", 4).side, kAsk);
  const Message modify = from("byx-packets/ModifyOrderShortMessage", 0);
  EXPECT_THAT(terms(modify), FieldsAre(Action::kModify, 1476170992250056087, 100, 27'870'000));
  EXPECT_TRUE(modify.lacks_symbol);
  EXPECT_THAT(terms(from("options-packets/AddOrderLongMessage", 1)),
              FieldsAre(Action::kAdd, 245620911467925524, 1000, 2900));
  EXPECT_THAT(terms(from("options-packets/ModifyOrderLongMessage", 1)),
              FieldsAre(Action::kModify, 245620911467925522, 1000, 2600));
  EXPECT_THAT(terms(from("options-packets/DeleteOrderMessage", 1)),
              FieldsAre(Action::kDelete, 245620911467925524, 0, 0));
}

// Prices are in each symbol's own decimals until the engine scales them.
TEST_F(RealOrderPackets, Pillar) {
  const auto from = [](const std::string& file, std::size_t place = 0) {
    return read(Feed::kPillar, "pillar/" + file + "Message", place);
  };
  const Message mapping = from("v2.1-packets/SymbolIndexMapping");
  EXPECT_EQ(std::tuple(name(mapping), mapping.symbol_index, mapping.clock, mapping.decimals, mapping.price),
            std::tuple("ABG", 1169, 7, 4, 508'500));
  const Message time = from("v2.1-packets/SourceTimeReference");
  EXPECT_EQ(std::tuple(time.action, time.clock, time.time),
            std::tuple(Action::kSetClock, 7, instant("2017-08-30 07:30:02")));
  const Message add = from("v2.1-packets/AddOrder");
  EXPECT_THAT(terms(add), FieldsAre(Action::kAdd, 1390859, 61, 488'700));
  EXPECT_EQ(std::tuple(add.symbol_index, add.side, add.time), std::tuple(2511, kBid, 726'504'000));
  EXPECT_THAT(terms(from("v2.1-packets/OrderExecution")), FieldsAre(Action::kExecute, 2522503, 100, 126'400));
  EXPECT_THAT(terms(from("v2.5-packets/AddOrder")), FieldsAre(Action::kAdd, 282574488381161, 1200, 10'010'000));
  EXPECT_THAT(terms(from("v2.5-packets/DeleteOrder")), FieldsAre(Action::kDelete, 282574488381098, 0, 0));
  const Message replace = from("v2.5-packets/ReplaceOrder");
  EXPECT_THAT(terms(replace), FieldsAre(Action::kReplace, 282574488398213, 200, 10'000));
  EXPECT_EQ(replace.other_id, 282574488398294);
  EXPECT_THAT(terms(from("v2.5-packets/CrossTrade")), FieldsAre(Action::kTrade, 0, 100, 9'990'000));
  EXPECT_EQ(from("v2.5-packets/CrossTrade", 1).action, Action::kNone) << "the cross has reported those shares";
  const Message imbalance = from("v2.5-packets/Imbalance");
  EXPECT_THAT(terms(imbalance), FieldsAre(Action::kImbalance, 0, 1100, 10'000'000));
  EXPECT_EQ(std::tuple(imbalance.other_id, imbalance.auction, imbalance.side),
            std::tuple(900, Auction::kClosing, kBid));
  const Message status = from("v2.5-packets/SecurityStatus");
  EXPECT_EQ(std::tuple(status.action, status.symbol_index, status.halted, status.time),
            std::tuple(Action::kTradingStatus, 9380, false, instant("2022-02-23 14:01:37.150267136")));
}

}  // namespace
}  // namespace depthwall::test
