#include <utility>

#include "feeds/pitch/decoder.hpp"
#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/encode/kept_ids.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

using Block = BlockWriter<false, 1, true>;

bool is_short(const Resting& order) {
  return order.shares <= UINT16_MAX && order.price % kCent == 0 && order.price / kCent <= UINT16_MAX;
}

class PitchEncoder final : public Encoder {
 public:
  explicit PitchEncoder(const EncoderConfig& config)
      : names_(padded_names(config.symbols)), market_seed_(config.market_seed), day_(config.day) {}

  u32 encode(const Event& event, Bytes& out) override {
    if (event.kind == EventKind::kListing) return 0;
    const u32 clocks = set_clock(event.time, out);
    Block block(out);
    const auto start = [&](pitch::Type type) -> auto& { return block.number<1>(type).number<4>(event.time % kSecond); };
    const std::string& stock = names_[event.symbol];
    const Resting& taken = event.taken;
    const Resting& given = event.given;
    switch (event.kind) {
      case EventKind::kListing:
      case EventKind::kStartOfDay: start(pitch::kUnitClear); break;
      case EventKind::kTrading: start(pitch::kTradingStatus).text(stock).text("T0  "); break;
      case EventKind::kHalt: start(pitch::kTradingStatus).text(stock).text("H0  "); break;
      case EventKind::kAdd:
        start(is_short(given) ? pitch::kAddShort : pitch::kAddLong).number<8>(given.id).text(side_code(event.side));
        write_terms(block, given, stock).number<1>(1);
        break;
      case EventKind::kHiddenTrade:
        start(is_short(given) ? pitch::kTradeShort : pitch::kTradeLong).number<8>(0).text("B");
        write_terms(block, given, stock).number<8>(given.id);
        break;
      case EventKind::kDelete: start(pitch::kDelete).number<8>(ids_.take(taken)); break;
      case EventKind::kReplace:
        start(is_short(given) ? pitch::kModifyShort : pitch::kModifyLong).number<8>(ids_.keep(event));
        write_terms(block, given, "").number<1>(1);
        break;
      case EventKind::kExecute:
        start(pitch::kExecuted).number<8>(ids_.take(taken)).number<4>(taken.shares).number<8>(given.id);
        break;
      case EventKind::kCancel:
        start(taken.shares <= UINT16_MAX ? pitch::kReduceShort : pitch::kReduceLong).number<8>(ids_.take(taken));
        taken.shares <= UINT16_MAX ? block.number<2>(taken.shares) : block.number<4>(taken.shares);
        break;
      case EventKind::kImbalance:
        if (const std::optional<Imbalance> said = imbalance_at(market_seed_, event.symbol, event.time)) {
          start(pitch::kAuctionUpdate).text(stock).text(auction_code(said->auction)).number<8>(said->reference);
          for (const Side side : {kBid, kAsk}) block.number<4>(said->paired + (said->side == side ? said->shares : 0));
          block.number<8>(said->reference).number<8>(said->reference);
        } else {
          start(pitch::kRetailInterest).text(stock).text("N");
        }
        break;
    }
    return clocks + 1;
  }

  u32 encode_end_of_day(Nanos time, Bytes& out) override {
    const u32 clocks = set_clock(time, out);
    Block(out).number<1>(pitch::kEndOfSession).number<4>(time % kSecond);
    return clocks + 1;
  }

 private:
  static Block& write_terms(Block& block, const Resting& order, std::string_view stock) {
    if (is_short(order)) return block.number<2>(order.shares).text(stock.substr(0, 6)).number<2>(order.price / kCent);
    return block.number<4>(order.shares).text(stock.substr(0, 6)).number<8>(order.price);
  }

  // The exchanges that trade overnight add Unix time, and send a Time Reference at the start and after midnight.
  u32 set_clock(Nanos time, Bytes& out) {
    const Nanos before = std::exchange(second_, time / kSecond) * kSecond;
    if (before / kSecond == second_) return 0;
    const Nanos of_day = day_.time_of_day(time) / kSecond;
    const bool is_of_eve = time < day_.midnight();
    const bool is_new_day = day_.is_overnight() && (before == 0 || (before < day_.midnight() && !is_of_eve));
    if (is_new_day) {
      const Nanos midnight = unix_midnight(day_.date() - (is_of_eve ? 1 : 0));
      Block reference(out);
      reference.number<1>(0xB1).number<4>(midnight / kSecond).number<4>(of_day).number<4>(time % kSecond);
      reference.number<4>(day_.date_digits());
    }
    Block block(out);
    block.number<1>(pitch::kTime).number<4>(of_day);
    if (day_.is_overnight()) block.number<4>(day_.unix_time(time) / kSecond);
    return is_new_day ? 2 : 1;
  }

  std::vector<std::string> names_;
  u64 market_seed_;
  TradingDay day_;
  KeptIds ids_;
  Nanos second_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_pitch_encoder(const EncoderConfig& config) {
  return std::make_unique<PitchEncoder>(config);
}

}  // namespace depthwall::sim
