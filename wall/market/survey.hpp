// Goes through the whole market a slice at a time, so that no frame is held up, to colour the map and fill the lists.
#pragma once

#include <set>

#include "kernels/stage/wall_state.hpp"
#include "wall/layout/layout.hpp"
#include "wall/market/market_table.hpp"
#include "wall/market/venue_states.hpp"

namespace depthwall {

// How strong a claim a symbol has to a pane. Before any trade the fullest book wins, and an empty book comes last.
double interest_in(const MarketTable::Summary& summary, Ranking ranking);

class Survey {
 public:
  // The symbols with most interest on one time axis, best first.
  struct Leaders {
    u32 venues;
    std::vector<std::string> symbols;
  };

  explicit Survey(const MarketTable& table) : table_(table) {}

  // With an empty list, any symbol may lead.
  void look_for(Ranking ranking, const std::vector<std::string>& among);

  // Does the share of a pass that has fallen due. True when that ends the pass.
  bool step(VenueInfos infos, Nanos pass_time, Nanos now);
  void whole_pass(VenueInfos infos, Nanos now);

  // These three are as of the last whole pass.
  [[nodiscard]] const stage::MarketState& market() const { return *market_; }
  [[nodiscard]] const std::vector<Leaders>& leaders() const { return leaders_; }
  [[nodiscard]] bool has_test_books() const { return has_test_books_; }

 private:
  // The highest scores so far. Of equals, the first stays ahead.
  template <class Entry>
  struct Best {
    std::size_t most = stage::kListRowsMax;
    std::vector<std::pair<double, Entry>> entries;

    [[nodiscard]] bool takes(double score) const { return score > (entries.size() < most ? 0 : entries.back().first); }
    void add(double score, Entry entry) {
      const auto at = std::ranges::find_if(entries, [&](const auto& other) { return other.first < score; });
      entries.emplace(at, score, std::move(entry));
      if (entries.size() > most) entries.pop_back();
    }
  };

  struct Axis {
    u32 venues;
    Nanos time;
    bool is_current;
    Best<std::string> leaders{stage::kSymbolsShownMax};
  };

  struct Pass {
    Nanos began_at = 0;
    std::size_t next = 0;
    std::vector<Axis> axes;
    std::vector<stage::Tile> tiles;
    std::vector<Name> names;
    std::array<u32, 26> first_of_initial{};
    bool has_test_books = false;
    Best<stage::ListRow> active;
    Best<stage::ListRow> movers;
    Best<stage::ListRow> auctions;
    Auction auction = Auction::kOther;
  };

  void begin(VenueInfos infos, Nanos now);
  void visit(const MarketTable::Row& row);
  void map(const MarketTable::Row& row, const MarketTable::Summary& summary);
  void list(const MarketTable::Row& row, const MarketTable::Summary& summary);
  void finish();

  const MarketTable& table_;
  Ranking ranking_ = Ranking::kActive;
  std::set<std::string> among_;
  std::vector<u32> order_;  // Rows, in the order of their tiles.
  std::size_t places_ = 0;
  std::size_t sorted_ = 0;  // Those after them were listed late.
  bool has_test_books_ = false;
  Pass pass_;
  std::unique_ptr<stage::MarketState> market_ = std::make_unique<stage::MarketState>();
  std::vector<Leaders> leaders_;
};

}  // namespace depthwall
