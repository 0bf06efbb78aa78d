// Lays out one `map` pane from a survey's figures.
#pragma once

#include "wall/input/reference.hpp"
#include "wall/overview/survey.hpp"
#include "wall/overview/treemap.hpp"

namespace depthwall {

class MarketMap {
 public:
  struct Market {
    const Instruments& instruments;
    std::span<const stage::Figures> figures;
    std::span<const Company* const> companies;  // Row for row. Null for one that the reference file lacks.
  };

  MarketMap(const stage::Sheet& sheet, const stage::Pane& pane) : sheet_(sheet), pane_(pane) {}

  [[nodiscard]] bool fits(const stage::Sheet& sheet, const stage::Pane& pane) const;

  // Tiles keep their neighbours for as long as the map stays readable, unless it is to be laid `afresh`.
  void update(const Market& market, bool afresh);

  [[nodiscard]] const stage::Treemap& treemap() const { return *treemap_; }
  // Of the table. None for a tile of the rest.
  [[nodiscard]] std::optional<u32> row_at(int x, int y) const;

 private:
  struct Group {
    std::string sector;
    std::vector<u32> rows;  // Those with a tile. The rest have one more.
    std::vector<TreemapStrip> strips;
    std::vector<double> weights;
    u32 rest_count = 0;
    stage::Box band{};
    std::vector<stage::Box> boxes;
  };

  void weigh(const Market& market);
  [[nodiscard]] double least_weight() const;
  void form_groups(const Market& market);
  [[nodiscard]] Group& group_of(const Market& market, u32 row);
  double fill_groups(const Market& market);
  void place(bool plans);
  [[nodiscard]] double misshapenness() const;
  [[nodiscard]] double drift() const;
  void draw_up(const Market& market);

  stage::Sheet sheet_;
  stage::Pane pane_;
  bool is_by_market_value_ = false;
  std::vector<double> weights_;  // Row for row, and they add up to one.
  std::vector<double> placed_weights_;
  std::vector<Group> groups_;  // The last takes any sector that has none.
  std::vector<TreemapStrip> strips_;
  double planned_misshapenness_ = 0;
  u32 updates_since_plan_ = 0;
  std::unique_ptr<stage::Treemap> treemap_ = std::make_unique<stage::Treemap>();
};

}  // namespace depthwall
