// When a US equity venue should be trading, so that an alert can tell a silent feed from a closed market.
#pragma once

#include <chrono>
#include <set>

#include "common/base/metrics.hpp"

namespace depthwall {

class TradingHours {
 public:
  static constexpr const char* kRegular = "09:30-16:00";

  // As --hours and --holiday give them. Hours that cross midnight are of the date on which they end. Throws
  // UsageError.
  explicit TradingHours(const std::string& hours, const std::vector<std::string>& holidays = {});

  [[nodiscard]] bool includes(Nanos unix_time) const;

 private:
  bool always_ = false;
  Nanos opens_ = 0;
  Nanos closes_ = 0;
  std::set<std::chrono::sys_days> holidays_;
};

// `hours` is called at each scrape, on its thread.
void export_trading_hours(Metrics& metrics, const std::string& venue, std::function<TradingHours()> hours);

}  // namespace depthwall
