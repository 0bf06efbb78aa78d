#include "node/node_service.hpp"

#include <algorithm>
#include <thread>

#include "common/link/link_messages.hpp"
#include "common/market/market_text.hpp"
#include "common/market/merge_scope.hpp"

namespace depthwall {
namespace {

// Each frame costs the engine a little, and only clients need them often, or with all depth.
Interest interest_for(const ClientNeeds& needs) {
  return {.all_depth = needs.all_depth || needs.symbols.size() > kWantedSymbolsMax,
          .trades = needs.trades,
          .symbols = needs.symbols,
          .pause = needs.quotes ? kMillisecond : 200 * kMillisecond,
          .bars = needs.bars};
}

}  // namespace

NodeService::NodeService(Backend backend, Server& server, Metrics& metrics)
    : backend_(std::move(backend)),
      server_(server),
      metrics_(metrics),
      records_(server.control(), metrics),
      subscriber_(server.publisher().connect_locally(), link_metrics_,
                  {.spelling = nullptr, .interest = interest_for({})}) {}

std::vector<const VenueImage*> NodeService::venues() const {
  std::vector<const VenueImage*> images = subscriber_.venues();
  std::ranges::sort(images, {}, [&](const VenueImage* image) {
    return std::ranges::find(venues_, image->info.venue, &Expected::name);
  });
  return images;
}

int NodeService::step(Nanos now) {
  const int work = subscriber_.step(server_, now);
  const std::vector<const VenueImage*> images = venues();
  if (images.size() < venues_.size()) return work;
  for (std::size_t at = 0; at < images.size(); ++at) venues_[at].meters.record_symbols(*images[at]);
  incidents_.step(images, now);
  const int answered = server_.step(*this, now);
  return work + answered + records_.step(now);
}

control::Reply NodeService::subscribe_to_records(const control::RecordsRequest& request, Nanos now) {
  std::vector<std::string> unknown;
  for (const std::string& symbol : request.symbols()) {
    if (!request.stands_by() && find_symbol(*this, symbol).empty()) unknown.push_back(symbol);
  }
  return records_.subscribe(request, unknown, now);
}

// If the engine has stalled, the mirror says so soon enough.
void NodeService::refresh(const ClientNeeds& needs) {
  subscriber_.ask_for(interest_for(needs));
  // All depth takes a while to come at first, but no stream is being served then.
  const bool is_first = !std::exchange(has_all_depth_, needs.all_depth) && needs.all_depth;
  for (const Nanos deadline = steady_now() + (is_first ? 3 * kSecond : kSecond / 4);
       !subscriber_.is_served() && steady_now() < deadline;) {
    if (subscriber_.step(server_, steady_now()) == 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

void NodeService::describe(control::Status& status) const {
  describe_host("node", backend_, status);
  for (int at = 0; const VenueImage* image : venues()) {
    venues_[at].channels->describe(*image, *status.mutable_venues(at));
    ++at;
  }
}

void NodeService::add_books(const BookQuery& query, control::Books& books) const {
  u32 depth = query.depth;
  const std::vector<const VenueImage*> all = venues();
  for (const VenueImage* venue : all) depth = std::min<u32>(depth, venue->info.depth);
  for (const VenueImage* venue : all) {
    for (auto [at, end] = venue->by_name().equal_range(query.symbol); at != end; ++at) {
      const SymbolImage& image = *at->second;
      control::Book& book = *books.add_books();
      book.set_symbol(query.symbol);
      book.set_state(std::string(name_of(venue->book_state_of(image))));
      add_venue(*venue, query.symbol, book);
      if (is_outdated_for(query.symbol, all, *venue)) book.add_left_out(venue->name());
      book.set_volume_partial(venue->info.volume_partial != 0);
      for (const Side side : {kBid, kAsk}) {
        const std::vector<Level> levels = image.ladder(side);
        control::Ladder& ladder = side == kBid ? *book.mutable_bids() : *book.mutable_asks();
        for (const Level& level : std::span(levels).first(std::min<std::size_t>(depth, levels.size())))
          add_level(level, ladder);
        if (query.by_venue) *ladder.mutable_venue_shares() = ladder.shares();
      }
      const auto bars = query.with_bars ? std::make_unique<BarSeries>(image.bars()) : nullptr;
      complete_book(book, image.volume(), image.turnover(), bars.get());
    }
  }
}

}  // namespace depthwall
