#include "tools/sim/encoder.hpp"

#include <unordered_map>

#include "tools/sim/exchange.hpp"
#include "tools/sim/fair_price.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

// Appends a block's fields in order, and its length when it goes out of scope.
template <bool BigEndian>
class BlockWriter {
 public:
  explicit BlockWriter(Bytes& out) : out_(out) {}
  BlockWriter(const BlockWriter&) = delete;
  BlockWriter& operator=(const BlockWriter&) = delete;

  ~BlockWriter() {
    store<2>(block_.data(), used_ - 2);
    out_.insert(out_.end(), block_.begin(), block_.begin() + static_cast<std::ptrdiff_t>(used_));
  }

  template <int Width>
  BlockWriter& number(u64 value) {
    store<Width>(block_.data() + used_, value);
    used_ += Width;
    return *this;
  }

  BlockWriter& text(std::string_view letters) {
    std::memcpy(block_.data() + used_, letters.data(), letters.size());
    used_ += letters.size();
    return *this;
  }

 private:
  template <int Width>
  static void store(u8* at, u64 value) {
    BigEndian ? store_big<Width>(at, value) : store_little<Width>(at, value);
  }

  Bytes& out_;
  std::array<u8, 96> block_;
  std::size_t used_ = 2;
};

std::vector<std::string> padded_names(u32 symbols) {
  std::vector<std::string> names;
  for (u32 symbol = 0; symbol < symbols; ++symbol) names.emplace_back(symbol_name(symbol)).resize(8, ' ');
  return names;
}

std::string_view side_code(Side side) { return side == kBid ? "B" : "S"; }
std::string_view auction_code(Auction auction) { return auction == Auction::kOpening ? "O" : "C"; }

class ItchEncoder final : public Encoder {
 public:
  ItchEncoder(u32 symbols, u64 market_seed) : names_(padded_names(symbols)), market_seed_(market_seed) {}

  u32 encode(const Event& event, Bytes& out) override {
    BlockWriter<true> block(out);
    const auto start = [&](std::string_view type) -> auto& {
      const u64 locate = event.kind == EventKind::kStartOfDay ? 0 : event.symbol + 1;
      return block.text(type).number<2>(locate).number<2>(0).number<6>(event.time);
    };
    const std::string& stock = names_[event.symbol];
    const Resting& taken = event.taken;
    const Resting& given = event.given;
    switch (event.kind) {
      case EventKind::kStartOfDay: start("S").text("O"); break;
      case EventKind::kListing:
        start("R").text(stock).text("QN").number<4>(100).text("NCZ TNN1N").number<4>(0).text("N");
        break;
      case EventKind::kTrading: start("H").text(stock).text("T     "); break;
      case EventKind::kHalt: start("H").text(stock).text("H T1  "); break;
      case EventKind::kAdd:
        start("A").number<8>(given.id).text(side_code(event.side)).number<4>(given.shares);
        block.text(stock).number<4>(given.price);
        break;
      case EventKind::kDelete: start("D").number<8>(taken.id); break;
      case EventKind::kReplace:
        start("U").number<8>(taken.id).number<8>(given.id).number<4>(given.shares).number<4>(given.price);
        break;
      case EventKind::kExecute: start("E").number<8>(taken.id).number<4>(taken.shares).number<8>(given.id); break;
      case EventKind::kCancel: start("X").number<8>(taken.id).number<4>(taken.shares); break;
      case EventKind::kHiddenTrade:
        start("P")
            .number<8>(0)
            .text("B")
            .number<4>(given.shares)
            .text(stock)
            .number<4>(given.price)
            .number<8>(given.id);
        break;
      case EventKind::kImbalance:
        if (const std::optional<Imbalance> imbalance = imbalance_at(market_seed_, event.symbol, event.time)) {
          const WirePrice price = imbalance->reference;
          start("I").number<8>(imbalance->paired).number<8>(imbalance->shares).text(side_code(imbalance->side));
          block.text(stock).number<4>(price).number<4>(price).number<4>(price);
          block.text(auction_code(imbalance->auction)).text("L");
        } else {
          start("I").number<8>(0).number<8>(0).text("O").text(stock).number<8>(0).number<4>(0).text("C ");
        }
        break;
    }
    return 1;
  }

  u32 encode_end_of_day(Nanos time, Bytes& out) override {
    BlockWriter<true>(out).text("S").number<4>(0).number<6>(time).text("C");
    return 1;
  }

 private:
  std::vector<std::string> names_;
  u64 market_seed_;
};

class DeepEncoder final : public Encoder {
 public:
  DeepEncoder(u32 symbols, u64 market_seed)
      : names_(padded_names(symbols)), market_seed_(market_seed), open_auctions_(symbols) {}

  u32 encode(const Event& event, Bytes& out) override {
    const u64 time = kMidnightUnix + event.time;
    const std::string& stock = names_[event.symbol];
    const auto start = [&](BlockWriter<false>&& block, std::string_view type, u8 flags) -> auto& {
      return block.text(type).number<1>(flags).number<8>(time).text(stock);
    };
    const auto level = [&](const Resting& order, bool joins, bool ends_event) {
      const u64 key = u64{event.symbol} << 33 | u64{event.side} << 32 | order.price;
      const u32 total = totals_[key] += joins ? order.shares : 0 - order.shares;
      if (total == 0) totals_.erase(key);
      start(BlockWriter<false>(out), event.side == kBid ? "8" : "5", ends_event ? 1 : 0)
          .number<4>(total)
          .number<8>(order.price);
    };
    const auto trade = [&](const Resting& print) {
      start(BlockWriter<false>(out), "T", 0).number<4>(print.shares).number<8>(print.price).number<8>(print.id);
    };
    switch (event.kind) {
      case EventKind::kStartOfDay: BlockWriter<false>(out).text("SO").number<8>(time); break;
      case EventKind::kListing:
        start(BlockWriter<false>(out), "D", 0x80)
            .number<4>(100)
            .number<8>(prior_close(market_seed_, event.symbol))
            .number<1>(1);
        break;
      case EventKind::kTrading: start(BlockWriter<false>(out), "H", 'T').text("    "); break;
      case EventKind::kHalt: start(BlockWriter<false>(out), "H", 'H').text("T1  "); break;
      case EventKind::kImbalance:
        if (!encode_auction(event, out)) start(BlockWriter<false>(out), "I", ' ');
        break;
      case EventKind::kHiddenTrade: trade(event.given); break;
      case EventKind::kAdd: level(event.given, true, true); break;
      case EventKind::kDelete:
      case EventKind::kCancel: level(event.taken, false, true); break;
      case EventKind::kReplace:
        level(event.taken, false, false);
        level(event.given, true, true);
        return 2;
      case EventKind::kExecute:
        trade(event.given);
        level(event.taken, false, true);
        return 2;
    }
    return 1;
  }

  u32 encode_end_of_day(Nanos time, Bytes& out) override {
    BlockWriter<false>(out).text("SC").number<8>(kMidnightUnix + time);
    return 1;
  }

 private:
  // False when there is nothing to say. An auction's last message has no shares, which withdraws its imbalance.
  bool encode_auction(const Event& event, Bytes& out) {
    const std::optional<Imbalance> current = imbalance_at(market_seed_, event.symbol, event.time);
    std::optional<Auction>& open = open_auctions_[event.symbol];
    if (!current && !open) return false;
    const Imbalance said = current ? *current : Imbalance{.auction = *open};
    open = current ? std::optional(said.auction) : std::nullopt;

    const u64 price = said.reference;
    const Nanos scheduled = kMidnightUnix + (said.auction == Auction::kOpening ? kOpeningTime : kClosingTime);
    BlockWriter<false> block(out);
    block.text("A").text(auction_code(said.auction)).number<8>(kMidnightUnix + event.time).text(names_[event.symbol]);
    block.number<4>(said.paired).number<8>(price).number<8>(price);
    block.number<4>(said.shares).text(current ? side_code(said.side) : "N").number<1>(0).number<4>(scheduled / kSecond);
    block.number<8>(price).number<8>(price).number<8>(price - price / 10).number<8>(price + price / 10);
    return true;
  }

  std::vector<std::string> names_;
  u64 market_seed_;
  std::vector<std::optional<Auction>> open_auctions_;
  std::unordered_map<u64, u32> totals_;
};

}  // namespace

std::unique_ptr<Encoder> make_encoder(Feed feed, u32 symbols, u64 market_seed) {
  if (feed == Feed::kItch) return std::make_unique<ItchEncoder>(symbols, market_seed);
  return std::make_unique<DeepEncoder>(symbols, market_seed);
}

}  // namespace depthwall::sim
