#include "tools/cli/unheard_venues.hpp"

#include <utility>

#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall::cli {

void UnheardVenues::expect(std::map<std::string, std::string> mentions, Nanos now) {
  const std::scoped_lock lock(mutex_);
  unheard_ = std::move(mentions);
  for (const std::string& venue : heard_) unheard_.erase(venue);
  has_warned_ = false;
  if (!heard_.empty()) warn_at_.store(now + kWait, std::memory_order_relaxed);
}

void UnheardVenues::hear(const std::string& venue, Nanos now) {
  const std::scoped_lock lock(mutex_);
  heard_.insert(in_capitals(venue));
  const auto mention = unheard_.extract(in_capitals(venue));
  if (mention && has_warned_) log_info("{}: venue {} has now been heard", mention.mapped(), mention.key());
  if (!has_warned_) warn_at_.store(now + kWait, std::memory_order_relaxed);
}

void UnheardVenues::warn() {
  constexpr std::size_t kNamedMax = 20;
  const std::scoped_lock lock(mutex_);
  warn_at_.store(kNever, std::memory_order_relaxed);
  if (std::exchange(has_warned_, true)) return;
  std::size_t named = 0;
  for (const auto& [venue, where] : unheard_) {
    if (++named > kNamedMax) break;
    log_warning("{}: no source has a venue {}, so its rows do nothing; the columns are venue, symbol and name", where,
                venue);
  }
  if (named > kNamedMax)
    log_warning("nor has any source {} more of the symbol map's venues", unheard_.size() - kNamedMax);
}

}  // namespace depthwall::cli
