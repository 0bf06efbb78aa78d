// What a node or an aggregator knows, as its --listen address asks for it.
#pragma once

#include "common/market/venue_image.hpp"
#include "proto/control.pb.h"

namespace depthwall {

struct BookQuery {
  std::string symbol;
  u32 depth;  // At least one.
  bool by_venue = false;
  bool with_bars = false;
};

struct ClientNeeds {
  bool quotes = false;
  bool trades = false;
  bool bars = false;
  bool all_depth = false;
  std::vector<std::string> symbols;  // Whose depth is needed in any case.

  bool operator==(const ClientNeeds&) const = default;
};

class Market {
 public:
  virtual ~Market() = default;

  [[nodiscard]] virtual std::vector<const VenueImage*> venues() const = 0;

  // Before a request is answered. A market that is not always up to date catches up, and learns what clients follow.
  virtual void refresh(const ClientNeeds& /*needs*/) {}

  // Whether venues may be missing from the list.
  [[nodiscard]] virtual bool lacks_sources() const { return false; }

  // Adds to a status that already lists the venues.
  virtual void describe(control::Status& status) const = 0;

  virtual void add_books(const BookQuery& query, control::Books& books) const = 0;

  virtual control::Reply subscribe_to_records(const control::RecordsRequest& request, Nanos now);

  virtual control::Reply inspect();
};

void describe_host(const std::string& role, const Backend& backend, control::Status& status);

// The venue is one of those that the book sums.
void add_venue(const VenueImage& venue, const std::string& symbol, control::Book& book);

void add_level(const Level& level, control::Ladder& ladder);

// Once its ladders are there. `bars` may be null.
void complete_book(control::Book& book, u64 volume, Turnover turnover, const BarSeries* bars);

void add_venues(const Market& market, control::Status& status);

// The market's name for a symbol that may be spelled another venue's way. Empty when no venue has it.
std::string find_symbol(const Market& market, const std::string& symbol);

// Many times a whole market's books. Protobuf cannot carry 2 GiB, and making a reply takes several times its size.
inline constexpr std::size_t kBooksBytesMax = std::size_t{512} << 20;

void fill_books(const control::BooksRequest& request, const Market& market, control::Reply& reply,
                std::size_t bytes_max = kBooksBytesMax);

}  // namespace depthwall
