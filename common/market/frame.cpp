#include "common/market/frame.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kUnsummedBytes = offsetof(FrameHeader, checksum) + sizeof(u64);

// The word before the checksum is covered too.
u64 header_checksum(ByteView head) {
  return checksum_of(head.first(sizeof(u64))) ^ checksum_of(head.subspan(kUnsummedBytes));
}

template <class Row>
void take(ByteView& part, u32 count, std::span<const Row>& rows) {
  rows = {reinterpret_cast<const Row*>(part.data()), count};
  part = part.subspan(rows.size_bytes());
}

bool is_valid(const FrameHeader& header) {
  const VenueInfo& info = header.info;
  const std::string venue = text_of(info.venue);
  // Venues are told apart by the whole field, so its padding must be clean.
  return header.kind <= FrameKind::kSnapshot && is_venue_name(venue) && to_name(venue) == info.venue &&
         info.depth >= 1 && info.depth <= kDepthMax && info.feed <= kFeeds.back() &&
         info.origin <= Origin::kSimulated && info.state <= State::kClosed &&
         info.suspect_channel_state <= State::kStale && is_instant(info.time) && info.date <= kLastInstant / kDay + 1 &&
         header.received_unix >= 0 && header.sent_unix >= 0 && header.channels <= kChannelsMax;
}

bool is_valid(const Listing& listing) { return listing.wide_row <= kWideRows; }
bool is_valid(const Quote& quote) { return is_price(quote.prices[kBid]) && is_price(quote.prices[kAsk]); }
bool is_valid(const Level& level) { return is_price(level.price); }

bool is_valid(const Bar& bar) {
  constexpr double kTurnoverMax = 1e40;  // Beyond what trades can sum to. Not-a-number fails it too.
  return bar.width <= BarSeries::kWidest && is_instant(bar.first_time) && is_instant(bar.last_time) &&
         is_price(bar.open) && is_price(bar.high) && is_price(bar.low) && is_price(bar.close) &&
         bar.sale <= Sale::kOddLot && std::abs(bar.turnover) < kTurnoverMax;
}

bool is_valid(const Totals& totals) { return is_valid(totals.day); }

bool is_valid(const Notices& notices) {
  const Imbalance& imbalance = notices.imbalance;
  return is_price(notices.prior_close) && imbalance.side <= kAsk && imbalance.auction <= Auction::kOther &&
         is_price(imbalance.price) && is_instant(imbalance.time);
}

template <class Row>
bool are_valid(std::span<const Addressed<Row>> rows, u32 slots = 1, u32 symbols = kSymbolsMax) {
  return std::ranges::all_of(rows, [&](const Addressed<Row>& entry) {
    return entry.address.symbol < symbols && entry.address.slot < slots && is_valid(entry.row);
  });
}

bool is_valid(const Frame& frame) {
  const auto trade_fits = [](const Trade& trade) {
    return trade.symbol < kSymbolsMax && trade.kind <= TradeKind::kBreak && is_price(trade.price) &&
           is_instant(trade.time);
  };
  const auto channel_fits = [](const ChannelInfo& channel) { return channel.flag <= State::kStale; };
  const FrameRows& rows = frame.rows;
  return is_valid(frame.header) && std::ranges::all_of(frame.channels, channel_fits) && are_valid(rows.listings) &&
         are_valid(rows.quotes) && are_valid(rows.totals) && are_valid(rows.notices) &&
         are_valid(rows.levels, 2 * ladder_room(frame.header.info.depth)) &&
         are_valid(rows.wide_levels, 2 * kWideDepth, kWideRows) && are_valid(rows.bars, BarSeries::kBarsMax) &&
         std::ranges::all_of(rows.trades, trade_fits);
}

}  // namespace

u64 checksum_of(ByteView words) {
  u64 sum = 0;
  for (std::size_t place = 0; place < words.size() / sizeof(Word); ++place)
    sum += word_checksum(reinterpret_cast<const Word*>(words.data())[place].bits, place);
  return sum;
}

FrameRows rows_in(const std::array<u32, kColumns>& counts, PartBytes parts) {
  FrameRows rows;
  take(parts[kSummaryPart], counts[kListings], rows.listings);
  take(parts[kSummaryPart], counts[kQuotes], rows.quotes);
  take(parts[kSummaryPart], counts[kTotals], rows.totals);
  take(parts[kSummaryPart], counts[kNotices], rows.notices);
  take(parts[kDepthPart], counts[kLevels], rows.levels);
  take(parts[kDepthPart], counts[kWideLevels], rows.wide_levels);
  take(parts[kDepthPart], counts[kBars], rows.bars);
  take(parts[kDepthPart], counts[kTrades], rows.trades);
  return rows;
}

Bytes encode_frame(FrameHeader header, std::span<const ChannelInfo> channels, PartBytes parts) {
  header.magic = kFrameMagic;
  header.version = kLinkVersion;
  header.channels = static_cast<u16>(channels.size());
  Bytes bytes;
  bytes.reserve(sizeof header + channels.size_bytes() + parts[kSummaryPart].size() + parts[kDepthPart].size());
  const auto append = [&](const void* first, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<const u8*>(first), static_cast<const u8*>(first) + size);
  };
  append(&header, sizeof header);
  append(channels.data(), channels.size_bytes());
  store_little<8>(&bytes[offsetof(FrameHeader, checksum)], header_checksum(bytes));
  for (const ByteView part : parts) append(part.data(), part.size());
  return bytes;
}

std::string decode_frame(ByteView message, std::span<const ByteView> apart, Frame& frame) {
  constexpr const char* kWrongLength = "a frame whose length disagrees with its header";
  FrameHeader& header = frame.header;
  if (message.size() < 8 || load_little<4>(message.data()) != kFrameMagic) return "not a Depthwall frame";
  const u64 version = load_little<2>(message.data() + 4);
  if (version != kLinkVersion)
    return fmt::format("link format version {}, where this build reads {}", version, kLinkVersion);
  if (message.size() < sizeof header) return "a frame shorter than its header";
  std::memcpy(&header, message.data(), sizeof header);
  const std::size_t head_bytes = sizeof header + header.channels * sizeof(ChannelInfo);
  if (message.size() < head_bytes) return kWrongLength;
  if (header_checksum(message.first(head_bytes)) != header.checksum) return std::string(kFailedChecksum);
  message = message.subspan(sizeof header);
  take(message, header.channels, frame.channels);

  PartBytes parts;
  for (const Part part : kParts) {
    if (header.is_apart[part] == 0) {
      take(message, std::min<u64>(header.bytes_of(part), message.size()), parts[part]);
    } else if (!apart.empty()) {
      parts[part] = apart.front();
      apart = apart.subspan(1);
    }
    if (parts[part].size() != header.bytes_of(part)) return kWrongLength;
    if (checksum_of(parts[part]) != header.part_checksums[part]) return std::string(kFailedChecksum);
  }
  if (!message.empty() || !apart.empty()) return kWrongLength;
  frame.rows = rows_in(header.rows, parts);
  return is_valid(frame) ? "" : "a frame with a field out of range";
}

bool is_venue_name(std::string_view name) {
  constexpr std::size_t kLettersMax = 16;
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= kLettersMax && std::ranges::all_of(name, allowed);
}

}  // namespace depthwall
