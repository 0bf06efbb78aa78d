// Owns a table in one backend's memory. Zeroed memory is an empty table.
#pragma once

#include <vector>

#include "common/gpu/buffer.hpp"
#include "common/market/table.hpp"

namespace depthwall {

class TableMemory {
 public:
  // `log_trades` is a power of two.
  TableMemory(const Backend& backend, u32 depth, u32 log_trades);

  [[nodiscard]] const TableView& view() const { return view_; }

  // The kernels that use it must be parked for these three. A column's buffer starts with its rows.
  void clear(u32 columns);
  void copy_from(const TableMemory& on_host);  // Of the same depth and log.
  Buffer& buffer_of(Column column) { return buffers_[column]; }

 private:
  void add_column(const Backend& backend, u32 symbols, u32 slots, u32 row_bytes, u32 symbol_bytes);

  std::vector<Buffer> buffers_;
  TableView view_{};
};

}  // namespace depthwall
