#include "kernels/book/engine_image.hpp"

#include <bit>
#include <utility>

namespace depthwall {
namespace {

using event_log::RestingOrder;

// A small difference of either sign becomes a small number.
u64 zigzag(u64 step) { return step << 1 ^ (0 - (step >> 63)); }
u64 unzigzag(u64 code) { return code >> 1 ^ (0 - (code & 1)); }

// Records lie column by column and byte by byte, which compresses to half as much. Where a column has a bit in
// `rising`, it holds each word's difference from the one before. A price is its difference from its symbol's last.
template <class Record>
struct Planes {
  static constexpr u32 kWords = sizeof(Record) / sizeof(u64);
  static constexpr u32 kPriceWord = offsetof(Record, price) / sizeof(u64);
  using Words = std::array<u64, kWords>;

  static Bytes of(const std::vector<Record>& records, u32 rising) {
    const std::size_t count = records.size();
    Bytes planes(count * sizeof(Record));
    std::vector<u64> prices(kSymbolsMax);
    Words before{};
    for (std::size_t at = 0; at < count; ++at) {
      const auto words = std::bit_cast<Words>(records[at]);
      before[kPriceWord] = std::exchange(prices[records[at].symbol], words[kPriceWord]);
      for (u32 word = 0; word < kWords; ++word) {
        const bool is_step = word == kPriceWord || (rising >> word & 1) != 0;
        const u64 code = is_step ? zigzag(words[word] - before[word]) : words[word];
        for (u32 byte = 0; byte < 8; ++byte) planes[(8 * word + byte) * count + at] = static_cast<u8>(code >> 8 * byte);
      }
      before = words;
    }
    return planes;
  }

  static bool read(ByteView planes, u32 rising, std::vector<Record>& records) {
    const std::size_t count = planes.size() / sizeof(Record);
    records.resize(count);
    std::vector<u64> prices(kSymbolsMax);
    Words words{};
    for (std::size_t at = 0; at < count; ++at) {
      for (u32 word = 0; word < kWords; ++word) {
        u64 code = 0;
        for (u32 byte = 0; byte < 8; ++byte) code |= u64{planes[(8 * word + byte) * count + at]} << 8 * byte;
        words[word] = (rising >> word & 1) != 0 ? words[word] + unzigzag(code) : code;
      }
      Record& record = records[at] = std::bit_cast<Record>(words);
      if (u32{record.symbol} >= prices.size()) return false;
      record.price = static_cast<i64>(prices[record.symbol] += unzigzag(words[kPriceWord]));
    }
    return planes.size() % sizeof(Record) == 0;
  }
};

constexpr u32 column_at(std::size_t offset) { return 1U << offset / sizeof(u64); }

constexpr u32 kRisingInOrders = column_at(offsetof(RestingOrder, id));
constexpr u32 kRisingInTrades = column_at(offsetof(Trade, sequence)) | column_at(offsetof(Trade, id)) |
                                column_at(offsetof(Trade, time)) | column_at(offsetof(Trade, ordinal));

// Between batches, nothing links to a batch's messages.
bool is_at_rest(const book::Symbol& symbol) {
  return (symbol.touched | symbol.changes[0] | symbol.changes[1] | symbol.naming | symbol.wide_row) == 0 &&
         symbol.channel() <= kChannelsMax;
}

bool can_rest(const RestingOrder& order) {
  return order.shares != 0 && order.side <= kAsk && order.price >= 0 && order.price <= kMillionthsMax;
}

}  // namespace

void EngineImage::write(ImageWriter& writer) const {
  writer.put(head);
  writer.put_list(symbols);
  writer.put_list(symbol_names);
  writer.put_list(listings);
  writer.put_list(notices);
  writer.put_list(contexts);
  writer.put_list(Planes<RestingOrder>::of(orders, kRisingInOrders));
}

bool EngineImage::read(ImageReader& reader) {
  Bytes planes;
  reader.take(head);
  reader.take_list(symbols);
  reader.take_list(symbol_names);
  reader.take_list(listings);
  reader.take_list(notices);
  reader.take_list(contexts);
  reader.take_list(planes);
  const std::array rows{symbols.size(), symbol_names.size(), listings.size(), notices.size()};
  return std::ranges::count(rows, kSymbolsMax) == std::ssize(rows) && contexts.size() <= book::kTimelines &&
         Planes<RestingOrder>::read(planes, kRisingInOrders, orders) && std::ranges::all_of(symbols, is_at_rest) &&
         std::ranges::all_of(orders, can_rest);
}

Bytes bytes_of_trades(const PastTrades& trades) { return Planes<Trade>::of(trades, kRisingInTrades); }

std::optional<PastTrades> trades_in_bytes(ByteView bytes) {
  PastTrades trades;
  return Planes<Trade>::read(bytes, kRisingInTrades, trades) ? std::optional(std::move(trades)) : std::nullopt;
}

}  // namespace depthwall
