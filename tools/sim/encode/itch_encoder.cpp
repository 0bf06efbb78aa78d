#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

class ItchEncoder final : public Encoder {
 public:
  explicit ItchEncoder(const EncoderConfig& config) : config_(config), names_(padded_names(config.symbols)) {}

  u32 encode(const Event& event, Bytes& out) override {
    BlockWriter<true> block(out);
    const auto start = [&](std::string_view type) -> auto& {
      const u64 locate = event.kind == EventKind::kStartOfDay ? 0 : event.symbol + 1;
      return write_header(block, type, locate, event.time);
    };
    const std::string& stock = names_[event.symbol];
    const Resting& taken = event.taken;
    const Resting& given = event.given;
    switch (event.kind) {
      case EventKind::kStartOfDay: start("S").text("O"); break;
      case EventKind::kListing:
        start("R").text(stock).text("QN").number<4>(100).text("NCZ TNN1N").number<4>(0).text("N");
        if (config_.is_itch_5_2) block.text("N");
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
        if (const std::optional<Imbalance> imbalance = imbalance_at(config_.market_seed, event.symbol, event.time)) {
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
    BlockWriter<true> block(out);
    write_header(block, "S", 0, time).text("C");
    return 1;
  }

 private:
  // Version 5.2 says first whether it is the night session, which ends at 04:00, or the day's.
  BlockWriter<true>& write_header(BlockWriter<true>& block, std::string_view type, u64 locate, Nanos time) const {
    if (config_.is_itch_5_2) block.number<1>(time < config_.day.by_day(4 * kHour) ? 1 : 2);
    return block.text(type).number<2>(locate).number<2>(0).number<6>(config_.day.time_of_day(time));
  }

  EncoderConfig config_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Encoder> make_itch_encoder(const EncoderConfig& config) {
  return std::make_unique<ItchEncoder>(config);
}

}  // namespace depthwall::sim
