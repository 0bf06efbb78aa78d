#include "node/node.hpp"

#include <algorithm>

#include "common/core/error.hpp"
#include "common/core/text.hpp"

namespace depthwall {

Node::Node(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics)
    : backend_(std::move(backend)), metrics_(metrics), server_(listen, ucx_port, metrics) {}

void Node::add_venue(const std::string& name, std::unique_ptr<PacketSource> source, const EngineConfig& config,
                     const RecoveryConfig& recovery) {
  if (std::ranges::any_of(venues_, [&](const auto& venue) { return venue->image().name() == name; })) {
    throw UsageError("two venues are named {}; give each its own --venue", name);
  }
  venues_.push_back(std::make_unique<Venue>(name, std::move(source), backend_, config, metrics_, recovery));
}

int Node::step(Nanos now) {
  int work = 0;
  for (const auto& venue : venues_) work += venue->step(server_.publisher(), now);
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

void Node::describe(control::Status& status) const {
  status.set_role("node");
  status.set_backend(backend_.is_gpu() ? "gpu" : "cpu");
  if (backend_.is_gpu()) status.set_gpu(fmt::format("{} {} ({})", backend_.gpu, backend_.uuid, backend_.name));
}

void Node::add_books(const std::string& symbol, u32 depth, control::Books& books) const {
  for (const auto& venue : venues_) depth = std::min<u32>(depth, venue->image().info.depth);
  for (const auto& venue : venues_) {
    for (auto [at, end] = venue->image().by_name().equal_range(symbol); at != end; ++at) {
      const SymbolImage& image = *at->second;
      control::Book& book = *books.add_books();
      book.set_symbol(symbol);
      book.set_state(std::string(name_of(venue->image().state_of(image))));
      book.set_volume(image.volume);
      for (const Side side : {kBid, kAsk}) {
        const std::span<const Level> ladder = image.ladder(side);
        for (const Level& level : ladder.first(std::min<std::size_t>(depth, ladder.size()))) {
          add_level(level, side == kBid ? *book.mutable_bids() : *book.mutable_asks());
        }
      }
    }
  }
}

}  // namespace depthwall
