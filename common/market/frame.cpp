#include "common/market/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

template <class Record>
void append(Bytes& bytes, std::span<const Record> records) {
  const auto* first = reinterpret_cast<const u8*>(records.data());
  bytes.insert(bytes.end(), first, first + records.size_bytes());
}

template <class Record>
void take(const u8*& at, u32 count, std::span<const Record>& records) {
  records = {reinterpret_cast<const Record*>(at), count};
  at += records.size_bytes();
}

bool is_valid(const FrameHeader& header) {
  const VenueInfo& info = header.info;
  const std::string venue = text_of(info.venue);
  // Venues are told apart by all 16 bytes, so the padding must be clean.
  return header.kind <= FrameKind::kSnapshot && is_venue_name(venue) && to_name(venue) == info.venue &&
         info.depth >= 1 && info.depth <= kDepthMax && info.feed <= kFeeds.back() &&
         info.origin <= Origin::kSimulated && info.state <= State::kClosed &&
         info.suspect_channel_state <= State::kStale && is_instant(info.time) && info.date <= kLastInstant / kDay + 1 &&
         header.received_unix >= 0 && header.sent_unix >= 0;
}

bool are_valid(const FrameRecords& records) {
  constexpr double kTurnoverMax = 1e40;  // Beyond what trades can sum to. Not-a-number fails it too.
  const auto trade_fits = [](const Trade& trade) {
    return trade.kind <= TradeKind::kBreak && is_price(trade.price) && is_instant(trade.time) &&
           trade.channel < kChannelsMax;
  };
  const auto bar_fits = [](const SymbolBar& entry) {
    const Bar& bar = entry.bar;
    return entry.width <= BarSeries::kWidest && is_instant(bar.first_time) && is_instant(bar.last_time) &&
           is_price(bar.open) && is_price(bar.high) && is_price(bar.low) && is_price(bar.close) &&
           bar.sale <= Sale::kOddLot && std::abs(bar.turnover) < kTurnoverMax;
  };
  const auto notice_fits = [](const Notice& notice) {
    return notice.kind <= NoticeKind::kImbalance && notice.side <= kAsk && notice.auction <= Auction::kOther &&
           is_price(notice.price) && is_instant(notice.time);
  };
  const auto symbol_fits = [](const SymbolUpdate& symbol) { return symbol.channel_state <= State::kStale; };
  return depthwall::are_valid(records.deltas) && std::ranges::all_of(records.symbols, symbol_fits) &&
         std::ranges::all_of(records.trades, trade_fits) && std::ranges::all_of(records.bars, bar_fits) &&
         std::ranges::all_of(records.notices, notice_fits);
}

u64 frame_bytes(const FrameHeader& header) {
  return sizeof header + header.symbols * sizeof(SymbolUpdate) + header.deltas * sizeof(LevelDelta) +
         header.trades * sizeof(Trade) + header.bars * sizeof(SymbolBar) + header.notices * sizeof(Notice) +
         header.totals * sizeof(SymbolTotal);
}

}  // namespace

Bytes encode_frame(FrameHeader header, const FrameRecords& records) {
  header.magic = kFrameMagic;
  header.version = kLinkVersion;
  header.symbols = static_cast<u32>(records.symbols.size());
  header.deltas = static_cast<u32>(records.deltas.size());
  header.trades = static_cast<u32>(records.trades.size());
  header.bars = static_cast<u32>(records.bars.size());
  header.notices = static_cast<u32>(records.notices.size());
  header.totals = static_cast<u32>(records.totals.size());
  Bytes bytes;
  bytes.reserve(frame_bytes(header));
  append(bytes, ByteView(reinterpret_cast<const u8*>(&header), sizeof header));
  append(bytes, records.symbols);
  append(bytes, records.deltas);
  append(bytes, records.trades);
  append(bytes, records.bars);
  append(bytes, records.notices);
  append(bytes, records.totals);
  return bytes;
}

std::string decode_frame(const Bytes& bytes, Frame& frame) {
  FrameHeader& header = frame.header;
  if (bytes.size() < 8 || load_little<4>(bytes.data()) != kFrameMagic) return "not a Depthwall frame";
  const u64 version = load_little<2>(bytes.data() + 4);
  if (version != kLinkVersion)
    return fmt::format("link format version {}, where this build reads {}", version, kLinkVersion);
  if (bytes.size() < sizeof header) return "a frame shorter than its header";
  std::memcpy(&header, bytes.data(), sizeof header);
  if (bytes.size() != frame_bytes(header)) return "a frame whose length disagrees with its header";
  const u8* at = bytes.data() + sizeof header;
  take(at, header.symbols, frame.records.symbols);
  take(at, header.deltas, frame.records.deltas);
  take(at, header.trades, frame.records.trades);
  take(at, header.bars, frame.records.bars);
  take(at, header.notices, frame.records.notices);
  take(at, header.totals, frame.records.totals);
  return is_valid(header) && are_valid(frame.records) ? "" : "a frame with a field out of range";
}

bool are_valid(std::span<const LevelDelta> deltas) {
  return std::ranges::all_of(deltas,
                             [](const LevelDelta& delta) { return delta.side <= kAsk && is_price(delta.price); });
}

bool is_venue_name(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= sizeof(Name) && std::ranges::all_of(name, allowed);
}

}  // namespace depthwall
