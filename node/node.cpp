#include "node/node.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/market/merge_scope.hpp"

namespace depthwall {

Node::Node(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options)
    : backend_(std::move(backend)),
      sends_from_gpu_(options.memory.offers_gpu),
      metrics_(metrics),
      server_(listen, ucx_port, metrics, options) {}

void Node::add_venue(const std::string& name, std::unique_ptr<PacketSource> source, EngineConfig config,
                     const RecoveryConfig& recovery) {
  if (std::ranges::any_of(venues_, [&](const auto& venue) { return venue->image().name() == name; })) {
    throw UsageError("two venues are named {}; give each its own --venue", name);
  }
  config.deltas_on_gpu = sends_from_gpu_;
  venues_.push_back(std::make_unique<Venue>(name, std::move(source), backend_, config, metrics_, recovery));
}

int Node::step(Nanos now) {
  int work = 0;
  for (const auto& venue : venues_) work += venue->step(server_, now);
  return work + server_.step(*this, now);
}

bool Node::is_ready() const {
  return std::ranges::any_of(venues_, [](const auto& venue) { return is_trusted(venue->image().info.state); });
}

bool Node::is_stalled(Nanos now) const {
  return std::ranges::any_of(venues_, [&](const auto& venue) { return venue->ingest().is_stalled(now); });
}

std::vector<const VenueImage*> Node::venues() const {
  std::vector<const VenueImage*> images;
  images.reserve(venues_.size());
  for (const auto& venue : venues_) images.push_back(&venue->image());
  return images;
}

void Node::describe(control::Status& status) const { describe_host("node", backend_, status); }

void Node::add_books(const BookQuery& query, control::Books& books) const {
  u32 depth = query.depth;
  for (const auto& venue : venues_) depth = std::min<u32>(depth, venue->image().info.depth);
  const std::vector<const VenueImage*> all = venues();
  for (const VenueImage* venue : all) {
    for (auto [at, end] = venue->by_name().equal_range(query.symbol); at != end; ++at) {
      const SymbolImage& image = *at->second;
      control::Book& book = *books.add_books();
      book.set_symbol(query.symbol);
      book.set_state(std::string(name_of(venue->state_of(image))));
      book.add_venues(venue->name());
      if (is_outdated_for(query.symbol, all, *venue)) book.add_left_out(venue->name());
      book.set_volume_partial(venue->info.volume_partial != 0);
      for (const Side side : {kBid, kAsk}) {
        const std::span<const Level> levels = image.ladder(side);
        control::Ladder& ladder = side == kBid ? *book.mutable_bids() : *book.mutable_asks();
        for (const Level& level : levels.first(std::min<std::size_t>(depth, levels.size()))) add_level(level, ladder);
        if (query.by_venue) *ladder.mutable_venue_shares() = ladder.shares();
      }
      complete_book(book, image.volume, image.turnover, query.with_bars ? image.bars.get() : nullptr);
    }
  }
}

}  // namespace depthwall
