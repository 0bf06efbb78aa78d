// Has the wall's kernel go through the whole market, and keeps what it says of the claims to a pane.
#pragma once

#include <set>

#include "kernels/stage/stager.hpp"
#include "wall/layout/layout.hpp"
#include "wall/market/market_table.hpp"
#include "wall/market/venue_states.hpp"

namespace depthwall {

class Survey {
 public:
  // On one time axis: of the symbols with most interest, and of those that have a pane.
  struct Claims {
    u32 venues;
    std::map<std::string, double> interests;
  };

  Survey(const MarketTable& table, stage::Stager& stager);

  // With an empty list, any symbol may lead.
  void look_for(Ranking ranking, const std::vector<std::string>& among);

  // It waits for the kernel, which also colours the map and fills the lists.
  void run(VenueInfos infos, const stage::Sources& sources, const std::vector<std::string>& holders);

  [[nodiscard]] const std::vector<Claims>& claims() const { return claims_; }
  [[nodiscard]] const stage::SurveyReply& reply() const { return stager_.replies().survey; }

 private:
  void send_instruments();
  template <class T>
  T* lend(Block& block, std::size_t count);

  const MarketTable& table_;
  stage::Stager& stager_;
  std::shared_ptr<BlockPool> pool_;
  Ranking ranking_ = Ranking::kActive;
  std::set<std::string> among_;
  std::vector<u32> order_;  // Rows, in the order of their tiles.
  std::size_t places_ = 0;
  std::size_t sorted_ = 0;  // Those after them were listed late.
  Block instruments_;
  std::optional<u64> sent_version_;
  std::vector<Claims> claims_;
};

}  // namespace depthwall
