#include "aggregator/aggregator_service.hpp"

#include "aggregator/consolidate.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {

AggregatorService::AggregatorService(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics,
                                     const ServerOptions& options)
    : backend_(std::move(backend)),
      server_(listen, ucx_port, metrics, options),
      crossings_(metrics),
      market_(*this, metrics) {}

int AggregatorService::step(Nanos now) {
  int work = market_.step(now);
  server_.publisher().set_lacks_sources(lacks_sources());
  work += server_.publisher().step(now);
  if (std::optional<std::vector<std::string>> wide = relay_.take_wide_symbols())
    market_.ask_for({.wide = std::move(*wide)});
  if (crossings_.is_due(now)) crossings_.step(venues(), now);
  return work + server_.step(*this, now);
}

void AggregatorService::on_snapshot(const VenueImage& image, Nanos now) {
  server_.on_snapshot(image, now);
  relay_.on_snapshot(image, now);
}

void AggregatorService::on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix,
                                  Nanos now) {
  server_.on_update(image, changes, received_unix, now);
  relay_.on_update(image, changes, received_unix, now);
}

void AggregatorService::describe(control::Status& status) const {
  describe_host("aggregator", backend_, status);
  status.set_symbols_locked(crossings_.locked());
  status.set_symbols_crossed(crossings_.crossed());
  market_.describe(status);
}

void AggregatorService::add_books(const BookQuery& query, control::Books& books) const {
  const ConsolidatedBook merged = consolidate(venues(), query.symbol, query.depth);
  control::Book& book = *books.add_books();
  book.set_symbol(query.symbol);
  book.set_state(std::string(name_of(merged.state)));
  book.set_volume_partial(merged.volume_partial || lacks_sources());
  for (const VenueImage* venue : merged.summed) add_venue(*venue, query.symbol, book);
  for (const VenueImage* venue : merged.left_out) book.add_left_out(venue->name());
  for (const Side side : {kBid, kAsk}) {
    control::Ladder& ladder = side == kBid ? *book.mutable_bids() : *book.mutable_asks();
    for (const MergedLevel& level : merged.sides[side]) {
      add_level(level.total, ladder);
      const auto shares = std::span(level.shares_by_venue).first(query.by_venue ? merged.summed.size() : 0);
      ladder.mutable_venue_shares()->Add(shares.begin(), shares.end());
    }
  }
  const std::unique_ptr<BarSeries> bars = query.with_bars ? std::make_unique<BarSeries>(merged.bars()) : nullptr;
  complete_book(book, merged.volume, merged.turnover, bars.get());
}

}  // namespace depthwall
