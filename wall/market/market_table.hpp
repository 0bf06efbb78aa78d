// A few figures for every symbol of every venue, kept apart from the venues' images so that any thread can rank them.
#pragma once

#include "common/market/ladder_merge.hpp"
#include "common/market/venue_image.hpp"
#include "wall/input/prior_closes.hpp"
#include "wall/market/venue_states.hpp"

namespace depthwall {

// What a person may mean by a symbol, likeliest first: `brk/a` is itself, `BRK/A` or `BRK.A`.
std::array<std::string, 3> spellings_of(const std::string& typed);

class MarketTable {
 public:
  struct Row {
    std::string name;
    Price filed_close = 0;  // From the reference file.
    bool has_test_name = false;
    u32 venues = 0;
    std::array<u32, kMergedVenuesMax> numbers{};
  };

  // A symbol over some of its venues.
  struct Summary {
    u32 venues = 0;
    State state = State::kLive;  // Or halted or incomplete, on any of them.
    Price last = 0;              // Zero before the first trade.
    Price reference = 0;
    std::optional<Nanos> reference_time;  // When it is the day's first trade, for want of a prior close.
    double turnover = 0;
    u32 levels = 0;
    bool is_test = false;
    const Imbalance* imbalance = nullptr;  // The largest of the last minute.
  };

  // These two read the venue's image.
  void load(std::size_t place, const VenueImage& image);
  void update(std::size_t place, const VenueImage& image, const VenueChanges& changes);

  void set_shifts(VenueInfos infos);
  void set_prior_closes(const PriorCloses& closes);

  // Rows keep their places, also when no venue has them any longer.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const std::map<std::string, u32>& by_name() const { return by_name_; }
  [[nodiscard]] const Row* find(const std::string& symbol) const;

  // As the venues spell them, each once, without those that no venue has. For a few symbols at a time.
  [[nodiscard]] std::vector<std::string> names_for(const std::vector<std::string>& typed) const;

  [[nodiscard]] Summary summarise(const Row& row, u32 venues, Nanos time) const;

 private:
  struct Figures {
    const SymbolImage* image = nullptr;
    Bar day{};  // All of its trades.
    Price prior_close = 0;
    u32 levels = 0;
    State state = State::kLive;
    bool is_flagged = false;  // As a test issue.
    Imbalance imbalance{};

    void set(const Totals& totals);
    void set(const Notices& notices);
    void set(const Quote& quote) { levels = quote.levels[kBid] + quote.levels[kAsk]; }
  };

  struct Directory {
    int symbols = 0;
    int flagged = 0;

    // A simulator or an exchange's test system flags all of its symbols, and its wall should not be blank.
    [[nodiscard]] bool is_test_market() const { return 10 * flagged > 9 * symbols; }
  };

  [[nodiscard]] Price filed_close_of(const std::string& symbol) const;
  Figures& figures_of(std::size_t place, u32 number);
  void load_symbol(std::size_t place, const VenueImage& venue, const SymbolImage& symbol);

  std::vector<Row> rows_;
  std::map<std::string, u32> by_name_;
  std::array<std::vector<Figures>, kMergedVenuesMax> figures_;
  std::array<Nanos, kMergedVenuesMax> shifts_{};
  std::array<Directory, kMergedVenuesMax> directories_{};
  PriorCloses filed_closes_;
};

}  // namespace depthwall
