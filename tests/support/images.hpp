// Venue images with a few levels and trades, for tests of what lies beyond the node.
#pragma once

#include "common/market/market_text.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall::test {

struct Changes {
  struct LevelChange {
    u32 symbol;
    Side side;
    Level level;
  };

  std::vector<Listing> symbols;
  std::vector<LevelChange> levels;
  std::vector<Trade> trades;
  std::vector<std::pair<u32, Price>> prior_closes;
  std::vector<std::pair<u32, Imbalance>> imbalances;

  Changes& symbol(u32 number, const std::string& name, bool incomplete = false, bool halted = false) {
    symbols.push_back({to_name(name), number, static_cast<u8>(halted), static_cast<u8>(incomplete), 0});
    return *this;
  }

  Changes& level(u32 number, Side side, Price dollars, u64 shares, u32 orders = 1) {
    levels.push_back({number, side, {dollars * kDollar, shares, orders}});
    return *this;
  }

  Changes& trade(u32 number, Price dollars, u64 shares, Nanos time = 10 * kHour) {
    trades.push_back({.time = time, .price = dollars * kDollar, .shares = shares, .symbol = number});
    return *this;
  }

  Changes& prior_close(u32 number, Price dollars) {
    prior_closes.emplace_back(number, dollars * kDollar);
    return *this;
  }

  Changes& imbalance(u32 number, Side side, u64 shares, u64 paired, Price dollars,
                     Auction auction = Auction::kClosing) {
    imbalances.push_back({number, {0, 10 * kHour, dollars * kDollar, paired, shares, side, auction, 1}});
    return *this;
  }
};

// It turns changes into the rows that a node would send.
class TestVenue : public VenueImage {
 public:
  using VenueImage::apply;
  using VenueImage::VenueImage;

  // Only its head moves, so it must have no rows yet.
  TestVenue(TestVenue&& other) noexcept : VenueImage(other.info) { static_cast<VenueHead&>(*this) = other; }

  VenueChanges apply(const Changes& changes);

  // As an empty snapshot does.
  void clear();

 private:
  void set_level(const Changes::LevelChange& change);
  void add_trade(const Trade& trade);

  std::vector<Addressed<Listing>> listings_;
  std::vector<Addressed<Quote>> quotes_;
  std::vector<Addressed<Totals>> totals_;
  std::vector<Addressed<Notices>> notices_;
  std::vector<Addressed<Level>> levels_;
  std::vector<Addressed<Bar>> bars_;
  std::vector<Trade> trades_;
};

inline TestVenue venue_named(const std::string& name, Origin origin = Origin::kNetwork, Nanos time = 10 * kHour,
                             u16 depth = 4) {
  return TestVenue({.venue = to_name(name), .epoch = 1, .time = time, .depth = depth, .origin = origin});
}

// The rows that have changed since a version, with the header's info filled in. Zero makes a snapshot.
Bytes frame_of(const VenueImage& image, u32 since = 0, u64 logged = UINT64_MAX, u64 number = 1);

// As a subscriber that reads every part would. Returns the fault, or nothing.
std::string decode_frame(ByteView bytes, Frame& frame);

// Gives an altered frame the checksums that go with it, if its lengths allow.
void reseal(Bytes& frame);

// Every row of its named symbols, in words.
std::string rows_of(const VenueImage& image);

}  // namespace depthwall::test
