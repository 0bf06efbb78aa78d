// What lies behind the views of many symbols: the lists, the maps, the quote board and the alerts.
#pragma once

#include "wall/market/market_view.hpp"
#include "wall/overview/alerts.hpp"
#include "wall/overview/market_map.hpp"

namespace depthwall {

// Call it only while the market's table is up to date.
class Overview {
 public:
  // A symbol in a picture.
  struct Pick {
    std::string symbol;
    stage::Box box;
    const stage::Figures* figures = nullptr;  // These two only for a tile.
    const Company* company = nullptr;
  };

  Overview(MarketView& market, stage::Stager& stager) : market_(market), stager_(stager) {}

  void set_watchlist(const std::vector<std::string>& symbols);
  void set_reference(Reference reference);

  // `holders` have a pane.
  void take_survey(const Layout& layout, const std::vector<std::string>& holders);
  [[nodiscard]] const Survey& survey() const { return survey_; }
  Alerts& alerts() { return alerts_; }

  // Before the scene is composed, once its panes are placed. A fresh look depends on the moment alone.
  void prepare(stage::Scene& scene, bool is_fresh_look, Nanos now);

  // In the scene that was last prepared.
  [[nodiscard]] std::optional<Pick> pick(const stage::Scene& scene, u32 place, int x, int y) const;

 private:
  void choose_quotes(bool has_board);
  void send_quotes();
  void show_map(u32 place, bool afresh);

  MarketView& market_;
  stage::Stager& stager_;
  Instruments instruments_{market_.table(), stager_.backend()};
  Survey survey_{market_.table(), instruments_, stager_};
  Alerts alerts_{instruments_, stager_};
  std::vector<std::string> watchlist_;
  Reference reference_;
  std::vector<const Company*> companies_;
  std::map<u32, MarketMap> maps_;  // By pane.
  std::vector<std::string> quoted_;
  u32 unquoted_ = 0;
  std::optional<u64> quoted_version_;  // The table's, when the kernel was last sent the list.
  std::unique_ptr<stage::QuoteList> quote_list_ = std::make_unique<stage::QuoteList>();
};

}  // namespace depthwall
