// An exchange opens by giving the status of every symbol that may trade. Once it has, those that it left out are
// halted.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "common/market/records.hpp"

namespace depthwall {

class OpeningSpin {
 public:
  // The engine's updates, and one for each symbol that is newly found to be halted. `spun` has a bit for each channel
  // whose spin is over. Valid until the next call.
  std::span<const SymbolUpdate> apply(std::span<const SymbolUpdate> updates, u64 spun) {
    updates_.clear();
    for (const SymbolUpdate& update : updates) waiting_.erase(update.symbol);
    if (spun != spun_) {
      spun_ = spun;
      for (const auto& [symbol, update] : std::exchange(waiting_, {})) take(update, false);
    }
    for (const SymbolUpdate& update : updates) take(update, true);
    return updates_;
  }

  [[nodiscard]] bool has_news(u64 spun) const { return spun != spun_; }

 private:
  void take(SymbolUpdate update, bool is_news) {
    const bool is_absent = update.lacks_status != 0 && includes_channel(spun_, update.channel);
    if (update.lacks_status != 0 && !is_absent) waiting_[update.symbol] = update;
    if (is_absent) update.halted = 1;
    if (is_news || is_absent) updates_.push_back(update);
  }

  u64 spun_ = 0;
  std::map<u16, SymbolUpdate> waiting_;  // Without a status, on channels whose spin is not over.
  std::vector<SymbolUpdate> updates_;
};

}  // namespace depthwall
