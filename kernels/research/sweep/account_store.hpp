// Every configuration's account in every symbol that has ticked. It grows with the symbols, and not with the day.
#pragma once

#include "common/gpu/buffer.hpp"
#include "kernels/research/sweep/sweep_view.hpp"

namespace depthwall::sweep {

class AccountStore {
 public:
  AccountStore(Backend backend, u32 configurations, u32 history);

  // Points the run at its symbol's accounts and history. Throws when there is no memory for a new symbol's.
  void attach(Run& run);

  // One with no ticks for each symbol.
  [[nodiscard]] std::vector<Run> empty_runs();

 private:
  void add_slab();

  Backend backend_;
  u32 configurations_;
  std::size_t symbol_bytes_;
  std::size_t slab_symbols_;
  std::size_t symbols_ = 0;
  std::vector<Buffer> slabs_;
  std::vector<Account*> accounts_ = std::vector<Account*>(kSymbolsMax);
};

}  // namespace depthwall::sweep
