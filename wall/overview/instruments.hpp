// The market table's rows where the kernel can read them, and the memory that it goes through them with.
#pragma once

#include <optional>
#include <set>

#include "common/base/error.hpp"
#include "kernels/stage/stager.hpp"
#include "wall/market/market_table.hpp"

namespace depthwall {

class Instruments {
 public:
  Instruments(const MarketTable& table, const Backend& backend);

  // Flags those on a watchlist.
  void ask_for(const std::vector<std::string>& symbols);
  [[nodiscard]] bool has_asked_for() const { return !asked_for_.empty(); }
  [[nodiscard]] bool is_asked_for(u32 row) const { return copies_[row].is_asked_for; }

  // In the backend's memory, row for row. No kernel may be reading the last.
  const stage::Instrument* current();
  // These two are as of the last current().
  [[nodiscard]] u32 count() const { return static_cast<u32>(copies_.size()); }
  [[nodiscard]] const Name& name_of(u32 row) const { return copies_[row].name; }

  // Not zeroed. The host can read only what is pinned.
  template <class T>
  T* lend(Block& block, std::size_t items, bool is_pinned = false) {
    block = {};
    block = (is_pinned ? pinned_ : pool_)->take(items * sizeof(T));
    if (!block) throw Failure("there is no memory left to rank {} symbols in", table_.rows().size());
    return reinterpret_cast<T*>(block.data.get());
  }

 private:
  const MarketTable& table_;
  std::shared_ptr<BlockPool> pool_;
  std::shared_ptr<BlockPool> pinned_;
  std::set<std::string> asked_for_;
  std::vector<stage::Instrument> copies_;
  Block block_;
  std::optional<u64> sent_version_;
};

}  // namespace depthwall
