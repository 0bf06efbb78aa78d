#include <utility>

#include "feeds/pillar/decoder.hpp"
#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/encode/kept_ids.hpp"
#include "tools/sim/notices.hpp"

namespace depthwall::sim {
namespace {

using Block = BlockWriter<false, 2, true>;

// Only every fourth symbol is without stub quotes, which no other scale than four can hold.
u32 decimals_of(u32 symbol) {
  if (symbol % 4 != 3) return 4;
  return symbol % 8 == 3 ? 6 : 3;
}

u64 scaled(u32 symbol, WirePrice price) {
  const u32 decimals = decimals_of(symbol);
  if (decimals == 4) return price;
  return decimals == 6 ? u64{price} * 100 : price / 10;
}

class PillarEncoder final : public Encoder {
 public:
  explicit PillarEncoder(const EncoderConfig& config) : config_(config), sequences_(config.symbols) {}

  u32 encode(const Event& event, Bytes& out) override {
    if (event.kind < EventKind::kAdd) {
      encode_control(event, out);
      return 1;
    }
    if (event.kind == EventKind::kImbalance && encode_imbalance(event, out)) return 1;
    const u32 clocks = set_clock(event, out);
    Block block(out);
    const auto start = [&](pillar::Type type) -> auto& {
      return block.number<2>(type)
          .number<4>(event.time % kSecond)
          .number<4>(event.symbol + 1)
          .number<4>(++sequences_[event.symbol]);
    };
    const auto terms = [&](WirePrice price, u32 shares) -> auto& {
      return block.number<4>(scaled(event.symbol, price)).number<4>(shares);
    };
    const Resting& taken = event.taken;
    const Resting& given = event.given;
    const std::string_view side = side_code(event.side);
    switch (event.kind) {
      case EventKind::kAdd:
        start(pillar::kAdd).number<8>(given.id);
        terms(given.price, given.shares).text(side).text("     ").zeros(1);
        break;
      case EventKind::kDelete: start(pillar::kDelete).number<8>(ids_.take(taken)).zeros(1); break;
      case EventKind::kReplace:
        if (scramble(given.id) % 2 == 0) {
          start(pillar::kModify).number<8>(ids_.keep(event));
          terms(given.price, given.shares).number<1>(1).text(side).zeros(1);
        } else {
          start(pillar::kReplace).number<8>(ids_.take(taken)).number<8>(given.id);
          terms(given.price, given.shares).text(side).zeros(1);
        }
        break;
      case EventKind::kCancel:
        start(pillar::kModify).number<8>(ids_.take(taken));
        terms(taken.price, given.shares).number<1>(0).text(side).zeros(1);
        break;
      case EventKind::kExecute:
        start(pillar::kExecution).number<8>(ids_.take(taken)).number<4>(given.id);
        terms(given.price, given.shares).number<1>(1).zeros(1).text("@   ");
        break;
      case EventKind::kHiddenTrade:
        start(pillar::kHiddenTrade).number<4>(given.id);
        terms(given.price, given.shares).number<1>(1).text("@   ");
        break;
      default: start(pillar::kRetailInterest).text(" ");
    }
    return clocks + 1;
  }

  // The feed has no last message.
  u32 encode_end_of_day(Nanos /*time*/, Bytes& /*out*/) override { return 0; }

 private:
  static constexpr u32 kPartitions = 2;  // For each channel.

  [[nodiscard]] u32 partition_of(u32 symbol) const { return symbol / config_.channels % kPartitions; }
  [[nodiscard]] u32 system_of(u32 symbol) const { return 1 + kPartitions * config_.channel + partition_of(symbol); }

  Block& stamp(Block& block, pillar::Type type, Nanos time) const {
    return block.number<2>(type).number<4>(config_.day.unix_time(time) / kSecond).number<4>(time % kSecond);
  }

  u32 set_clock(const Event& event, Bytes& out) {
    const Nanos second = config_.day.unix_time(event.time) / kSecond;
    if (std::exchange(seconds_[partition_of(event.symbol)], second) == second) return 0;
    Block(out).number<2>(pillar::kTimeReference).number<4>(system_of(event.symbol)).zeros(4).number<4>(second);
    return 1;
  }

  void encode_control(const Event& event, Bytes& out) {
    Block block(out);
    const u32 symbol = event.symbol;
    if (event.kind == EventKind::kStartOfDay) {
      stamp(block, pillar::kSequenceReset, event.time).number<1>(kPillarProduct).number<1>(config_.channel + 1);
    } else if (event.kind == EventKind::kListing) {
      const std::string name = symbol_name(symbol);
      block.number<2>(pillar::kSymbolMapping).number<4>(symbol + 1).text(name).zeros(12 - name.size()).number<2>(1);
      block.number<1>(system_of(symbol)).text("N").number<1>(decimals_of(symbol)).text("C").number<2>(100);
      block.number<4>(scaled(symbol, prior_close(config_.market_seed, symbol))).zeros(5).text("Y");
      block.number<2>(1).number<2>(100).zeros(2);
    } else {
      stamp(block, pillar::kStatus, event.time).number<4>(symbol + 1).number<4>(++sequences_[symbol]);
      block.text(event.kind == EventKind::kHalt ? "4D" : "5~").zeros(12).text(" ").zeros(8).text("~O").zeros(1);
    }
  }

  bool encode_imbalance(const Event& event, Bytes& out) {
    const std::optional<Imbalance> said = imbalance_at(config_.market_seed, event.symbol, event.time);
    if (!said) return false;
    Block block(out);
    stamp(block, pillar::kImbalance, event.time).number<4>(event.symbol + 1).number<4>(++sequences_[event.symbol]);
    block.number<4>(scaled(event.symbol, said->reference)).number<4>(said->paired).number<4>(said->shares).zeros(6);
    block.text(said->auction == Auction::kOpening ? "M" : "C").text(side_code(said->side)).zeros(33);
    return true;
  }

  EncoderConfig config_;
  std::vector<u32> sequences_;  // Each symbol's own.
  std::array<Nanos, kPartitions> seconds_{};
  KeptIds ids_;
};

}  // namespace

std::unique_ptr<Encoder> make_pillar_encoder(const EncoderConfig& config) {
  return std::make_unique<PillarEncoder>(config);
}

}  // namespace depthwall::sim
