// The venues' directories, joined by name.
#pragma once

#include "common/market/venue_image.hpp"
#include "kernels/stage/market/summary.hpp"
#include "wall/input/prior_closes.hpp"

namespace depthwall {

// What a person may mean by a symbol, likeliest first: `brk/a` is itself, `BRK/A` or `BRK.A`.
std::array<std::string, 3> spellings_of(const std::string& typed);

class MarketTable {
 public:
  struct Row {
    stage::Instrument instrument;  // Its test venues are those that flag it.
    bool has_test_name;
  };

  void load(std::size_t place, const VenueImage& image);
  void update(std::size_t place, const VenueImage& image, std::span<const Listing> changed);
  void set_prior_closes(const PriorCloses& closes);

  // Rows keep their places, also when no venue has them any longer.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const std::map<std::string, u32>& by_name() const { return by_name_; }
  [[nodiscard]] const Row* find(const std::string& symbol) const;
  // It changes with any row.
  [[nodiscard]] u64 version() const { return version_; }

  // As the venues spell them, each once, without those that no venue has. For a few symbols at a time.
  [[nodiscard]] std::vector<std::string> names_for(const std::vector<std::string>& typed) const;
  [[nodiscard]] stage::Instrument instrument_of(const Row& row) const;

 private:
  struct Directory {
    int symbols = 0;
    int flagged = 0;
  };

  [[nodiscard]] Price filed_close_of(const std::string& symbol) const;
  void load_symbol(std::size_t place, const VenueImage& venue, const std::string& name, const SymbolImage& symbol);

  std::vector<Row> rows_;
  std::map<std::string, u32> by_name_;
  std::array<Directory, kMergedVenuesMax> directories_{};
  u16 test_markets_ = 0;
  u64 version_ = 0;
  PriorCloses filed_closes_;
};

}  // namespace depthwall
