#include "node/node.hpp"

#include <algorithm>

#include "common/base/affinity.hpp"
#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/index/shortcut.hpp"

namespace depthwall {

Node::Node(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options)
    : backend_(std::move(backend)),
      metrics_(metrics),
      server_(listen, ucx_port, metrics, options),
      service_(backend_, server_, metrics) {}

void Node::add_venue(const std::string& name, std::unique_ptr<PacketSource> source, const EngineConfig& config,
                     const RecoveryConfig& recovery, std::size_t history_bytes) {
  if (std::ranges::any_of(venues_, [&](const auto& venue) { return venue->head().info.venue == to_name(name); })) {
    throw UsageError("two venues are named {}; give each its own --venue", name);
  }
  venues_.push_back(
      std::make_unique<Venue>(name, std::move(source), backend_, config, server_.publisher(), metrics_, recovery));
  Venue& venue = *venues_.back();
  if (const auto shortcut = archive::Shortcut::for_reload(venue.ingest().source(), config))
    venue.take_shortcut(*shortcut);
  service_.expect(name, venue.channel_report());
  service_.incidents().add_venue(name, venue.ledger());
  service_.records().add_venue(name, venue.head().info.feed, venue.log_queue(), history_bytes);
}

int Node::step(Nanos now) {
  if (!service_loop_) {
    service_loop_.emplace([this, has_begun = false](Nanos time) mutable {
      if (!std::exchange(has_begun, true)) leave_set_aside_core();
      // The --listen address is polled only this often anyway.
      if (service_.step(time) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return 1;
    });
  }
  int work = 0;
  for (const auto& venue : venues_) work += venue->step(now);
  return work + server_.publisher().step(now);
}

std::vector<std::string> Node::finish_recordings() {
  std::vector<std::string> suspicions;
  for (const auto& venue : venues_) {
    if (const u64 packets = venue->finish_recording(); packets != 0)
      suspicions.push_back(
          fmt::format("{}: {} packets could not be written", text_of(venue->head().info.venue), packets));
  }
  return suspicions;
}

bool Node::is_ready() const {
  return std::ranges::any_of(venues_, [](const auto& venue) { return is_trusted(venue->head().info.state); });
}

bool Node::is_stalled(Nanos now) const {
  return std::ranges::any_of(venues_, [&](const auto& venue) { return venue->ingest().is_stalled(now); });
}

}  // namespace depthwall
