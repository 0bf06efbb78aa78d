#include "kernels/research/sweep/account_store.hpp"

#include <unistd.h>

#include "common/base/error.hpp"
#include "common/market/rx_ring.hpp"

namespace depthwall::sweep {
namespace {

constexpr std::size_t kSlabBytes = std::size_t{128} << 20;

}  // namespace

AccountStore::AccountStore(Backend backend, u32 configurations, u32 history)
    : backend_(std::move(backend)),
      configurations_(configurations),
      symbol_bytes_(align_up(configurations * sizeof(Account) + history * sizeof(i64))),
      slab_symbols_(lesser<std::size_t>(kSlabBytes / symbol_bytes_, kSymbolsMax)) {}

void AccountStore::add_slab() {
  const std::size_t slab_bytes = slab_symbols_ * symbol_bytes_;
  const std::size_t needed = (slabs_.size() + 1) * slab_bytes;
  try {
    // The system would grant the pages, and kill the process once it used them.
    const std::size_t host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (!backend_.is_gpu() && needed > host_bytes / 4 * 3) throw Failure("that is over three quarters of this host's");
    slabs_.emplace_back(backend_, Placement::kDevice, slab_bytes);
  } catch (const Failure& failure) {
    throw Failure("{} configurations in over {} symbols need {} MiB of memory: {}. Use a smaller grid, or --symbol",
                  configurations_, symbols_, needed >> 20, failure.what());
  }
}

void AccountStore::attach(Run& run) {
  Account*& accounts = accounts_[run.symbol];
  if (accounts == nullptr) {
    if (symbols_ % slab_symbols_ == 0) add_slab();
    accounts = reinterpret_cast<Account*>(slabs_.back().as<u8>() + symbols_++ % slab_symbols_ * symbol_bytes_);
  }
  run.accounts = accounts;
  run.history = reinterpret_cast<i64*>(accounts + configurations_);
}

std::vector<Run> AccountStore::empty_runs() {
  std::vector<Run> runs;
  for (u32 symbol = 0; symbol < kSymbolsMax; ++symbol) {
    if (accounts_[symbol] != nullptr) attach(runs.emplace_back(Run{.symbol = symbol}));
  }
  return runs;
}

}  // namespace depthwall::sweep
