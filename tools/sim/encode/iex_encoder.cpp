#include <unordered_map>

#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/encode/kept_ids.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

class DeepEncoder final : public Encoder {
 public:
  explicit DeepEncoder(const EncoderConfig& config)
      : names_(padded_names(config.symbols)),
        market_seed_(config.market_seed),
        day_(config.day),
        open_auctions_(config.symbols) {}

  u32 encode(const Event& event, Bytes& out) override {
    const u64 time = day_.unix_time(event.time);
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
    BlockWriter<false>(out).text("SC").number<8>(day_.unix_time(time));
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
    const Nanos scheduled =
        day_.unix_time(day_.by_day(said.auction == Auction::kOpening ? kOpeningTime : kClosingTime));
    BlockWriter<false> block(out);
    block.text("A").text(auction_code(said.auction)).number<8>(day_.unix_time(event.time)).text(names_[event.symbol]);
    block.number<4>(said.paired).number<8>(price).number<8>(price);
    block.number<4>(said.shares).text(current ? side_code(said.side) : "N").number<1>(0).number<4>(scheduled / kSecond);
    block.number<8>(price).number<8>(price).number<8>(price - price / 10).number<8>(price + price / 10);
    return true;
  }

  std::vector<std::string> names_;
  u64 market_seed_;
  TradingDay day_;
  std::vector<std::optional<Auction>> open_auctions_;
  std::unordered_map<u64, u32> totals_;
};

// It has no auction messages. Those that are not about orders are DEEP's.
class DeepPlusEncoder final : public Encoder {
 public:
  explicit DeepPlusEncoder(const EncoderConfig& config)
      : names_(padded_names(config.symbols)), day_(config.day), deep_(config) {}

  u32 encode(const Event& event, Bytes& out) override {
    if (event.kind < EventKind::kAdd || event.kind == EventKind::kHiddenTrade) return deep_.encode(event, out);
    BlockWriter<false> block(out);
    const auto start = [&](std::string_view type, u8 code) -> auto& {
      return block.text(type).number<1>(code).number<8>(day_.unix_time(event.time)).text(names_[event.symbol]);
    };
    const Resting& given = event.given;
    switch (event.kind) {
      case EventKind::kAdd:
        start("a", event.side == kBid ? '8' : '5').number<8>(given.id).number<4>(given.shares).number<8>(given.price);
        break;
      case EventKind::kDelete: start("R", 0).number<8>(ids_.take(event.taken)); break;
      case EventKind::kReplace:
        start("M", 0).number<8>(ids_.keep(event)).number<4>(given.shares).number<8>(given.price);
        break;
      case EventKind::kCancel:
        start("M", 1).number<8>(ids_.take(event.taken)).number<4>(given.shares).number<8>(event.taken.price);
        break;
      case EventKind::kExecute:
        start("L", 0)
            .number<8>(ids_.take(event.taken))
            .number<4>(given.shares)
            .number<8>(given.price)
            .number<8>(given.id);
        break;
      default: start("I", ' ');
    }
    return 1;
  }

  u32 encode_end_of_day(Nanos time, Bytes& out) override { return deep_.encode_end_of_day(time, out); }

 private:
  std::vector<std::string> names_;
  TradingDay day_;
  DeepEncoder deep_;
  KeptIds ids_;
};

}  // namespace

std::unique_ptr<Encoder> make_iex_encoder(Feed feed, const EncoderConfig& config) {
  if (feed == Feed::kIexDeep) return std::make_unique<DeepEncoder>(config);
  return std::make_unique<DeepPlusEncoder>(config);
}

}  // namespace depthwall::sim
