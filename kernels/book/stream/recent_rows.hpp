// The rows that streams have lately sent to the host. A subscriber that is nearly up to date has its frames cut from
// these, so that the kernel need not stop for it.
#pragma once

#include <vector>

#include "common/market/table_source.hpp"
#include "kernels/book/stream/records.hpp"

namespace depthwall::book {

class RecentRows {
 public:
  RecentRows();

  // Each message and each batch is one change. Rows count only once they are shown, at the end of their packet.
  void begin_change() { ++changes_; }
  void add(const Delta& delta);
  void show() {
    shown_ = changes_;
    shown_trades_ = trades_;
  }

  // The table has changed in ways that are not known here, and its log has this many trades.
  void forget(u64 logged);

  // For an Edition.
  [[nodiscard]] u32 changes() const { return static_cast<u32>(shown_); }
  [[nodiscard]] u64 logged() const { return shown_trades_; }

  [[nodiscard]] bool covers(const CutJob& job, const HostJob& on_host) const;
  // For a job that it covers. It gives the rows that a kernel would, but none that the subscriber has.
  CutResult cut(const CutJob& job, const HostJob& on_host);

 private:
  static constexpr u32 kRows = 4096;  // Of each column. Cutting more would take the host longer than the kernel.

  // A ring. Each entry is its change's number above its symbol, and then the row as the link has it.
  struct Column {
    std::vector<u64> words;
    u64 rows = 0;
    u64 whole_after = 0;  // It has the rows of every later change.
  };

  [[nodiscard]] u64 change_numbered(u32 low_bits) const { return shown_ - (changes() - low_bits); }
  u32 pick_rows(u32 which, u64 after, const WantedSymbols* wanted);
  u32 pick_trades(u64 from, const WantedSymbols* wanted);
  void drop_older_copies(std::size_t first);

  std::array<Column, kColumns> columns_;
  u64 changes_ = 0;
  u64 shown_ = 0;
  u64 first_trade_ = 0;  // These three are positions in the log.
  u64 trades_ = 0;
  u64 shown_trades_ = 0;
  std::vector<const u64*> picked_;
  std::vector<u64> seen_;
};

}  // namespace depthwall::book
