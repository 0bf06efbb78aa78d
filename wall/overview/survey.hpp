// Has the wall's kernel go through the whole market, and keeps what it says of each symbol and of the claims to a pane.
#pragma once

#include "wall/layout/layout.hpp"
#include "wall/market/venue_states.hpp"
#include "wall/overview/instruments.hpp"

namespace depthwall {

class Survey {
 public:
  // On one time axis: of the symbols with most interest, and of those that have a pane.
  struct Claims {
    u32 venues;
    std::map<std::string, double> interests;
  };

  Survey(const MarketTable& table, Instruments& instruments, stage::Stager& stager)
      : table_(table), instruments_(instruments), stager_(stager) {}

  // It waits for the kernel, which also fills the lists.
  void run(VenueInfos infos, const stage::Sources& sources, const Layout& layout,
           const std::vector<std::string>& holders);

  [[nodiscard]] const std::vector<Claims>& claims() const { return claims_; }
  [[nodiscard]] const stage::SurveyReply& reply() const { return stager_.replies().survey; }
  // Row for row with the table, which may have grown since.
  [[nodiscard]] std::span<const stage::Figures> figures() const { return figures_; }
  // Rows of the table.
  [[nodiscard]] std::span<const u32> listed(u32 list) const {
    return std::span(reply().listed[list]).first(reply().list_lengths[list]);
  }

 private:
  const MarketTable& table_;
  Instruments& instruments_;
  stage::Stager& stager_;
  Block figures_block_;
  std::span<const stage::Figures> figures_;
  std::vector<Claims> claims_;
};

}  // namespace depthwall
