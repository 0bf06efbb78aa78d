#include "common/market/table_memory.hpp"

namespace depthwall {

TableMemory::TableMemory(const Backend& backend, u32 depth, u32 log_trades) {
  for (const u32 bytes : {sizeof(Listing), sizeof(Quote), sizeof(Totals), sizeof(Notices)})
    add_column(backend, kSymbolsMax, 1, bytes, bytes);
  const u32 slots = 2 * ladder_room(depth);
  add_column(backend, kSymbolsMax, slots, sizeof(Level), slots * sizeof(Level));
  add_column(backend, kWideRows, 2 * kWideDepth, sizeof(Level), sizeof(Level) * 2 * kWideDepth);
  add_column(backend, kSymbolsMax, std::bit_ceil(BarSeries::kBarsMax), sizeof(Bar), sizeof(BarSeries));
  view_.log = buffers_.emplace_back(Buffer::of<Trade>(backend, Placement::kSparse, log_trades)).as<Trade>();
  view_.log_mask = log_trades - 1;
  view_.wide_symbols = buffers_.emplace_back(Buffer::of<u32>(backend, Placement::kSparse, kWideRows)).as<u32>();
}

void TableMemory::add_column(const Backend& backend, u32 symbols, u32 slots, u32 row_bytes, u32 symbol_bytes) {
  ColumnView& column = view_.columns[buffers_.size()];
  column = {.symbols = symbols,
            .symbol_bytes = symbol_bytes,
            .row_bytes = row_bytes,
            .slot_bits = static_cast<u32>(std::countr_zero(slots))};
  std::array<std::size_t, kStampTiers + 1> starts{std::size_t{symbols} * symbol_bytes};
  for (u32 tier = 0; tier < kStampTiers; ++tier)
    starts[tier + 1] = starts[tier] + sizeof(u32) * kFanOut * ((column.stamps_in(tier) - 1) / kFanOut + 1);
  column.rows = buffers_.emplace_back(backend, Placement::kSparse, starts.back()).as<u8>();
  for (u32 tier = 0; tier < kStampTiers; ++tier)
    column.stamps[tier] = reinterpret_cast<u32*>(column.rows + starts[tier]);
}

void TableMemory::copy_from(const TableMemory& on_host) {
  for (std::size_t at = 0; at < buffers_.size(); ++at)
    buffers_[at].write(on_host.buffers_[at].as<u8>(), buffers_[at].size());
}

void TableMemory::clear(u32 columns) {
  for (u32 column = 0; column < kTableColumns; ++column) {
    if ((columns & column_bit(column)) != 0) buffers_[column].zero();
  }
}

}  // namespace depthwall
