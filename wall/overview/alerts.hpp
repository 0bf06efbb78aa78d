// Has the wall's kernel watch every symbol, and puts what it finds into words, for the `alerts` view and the log.
#pragma once

#include "wall/layout/layout.hpp"
#include "wall/market/venue_states.hpp"
#include "wall/overview/instruments.hpp"

namespace depthwall {

class Alerts {
 public:
  Alerts(Instruments& instruments, stage::Stager& stager) : instruments_(instruments), stager_(stager) {}

  // After a snapshot, whose rows do not follow on from the last.
  void start_over() { follows_on_ = false; }

  // Looks as often as summaries come, or once in each second of a faster replay. It waits for the kernel.
  void watch(VenueInfos infos, const stage::Sources& sources, const Layout& layout, bool logs, Nanos now);

  // Of the whole market, or of the watchlist.
  [[nodiscard]] const stage::AlertList& list(bool is_of_watchlist) const { return lists_[is_of_watchlist ? 1 : 0]; }

 private:
  void forget_other_times(Nanos time, bool is_other_day);
  bool keeps_pace(Nanos time, bool may_lag, Nanos now);
  void show();
  void add(const stage::Alert& alert, bool logs);

  Instruments& instruments_;
  stage::Stager& stager_;
  Block watched_;
  u32 known_ = 0;
  bool follows_on_ = false;
  std::size_t venue_count_ = 0;
  Nanos lags_until_ = 0;  // Summaries come a little late, which in a fast replay is minutes.
  Nanos looked_at_ = 0;
  Nanos time_ = 0;  // The market's, at that look.
  Date date_ = kNoDate;
  std::array<stage::AlertList, stage::kScopes> lists_{};
};

}  // namespace depthwall
