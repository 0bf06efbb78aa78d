#include "tools/bench/research/research_day.hpp"

#include <bit>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {

ResearchDay::ResearchDay(const Backend& backend, const std::string& profile, u64 messages)
    : backend_(backend), bytes_(backend, Placement::kPinned, messages * 52 + 4096), by_locate_(kSymbolsMax) {
  sim::SimFeed feed(Feed::kItch,
                    {.profile = sim::profile_named(profile).fitted_to(messages), .threads = usable_cores()}, messages);
  for (u8* out = bytes_.as<u8>(); !feed.finished(); out += packets_.back().length) {
    const sim::Packet packet = feed.write_packet(Framing::kBare, out);
    packets_.emplace_back(out, packet.sequence, packet.bytes, 0, packet.count, 0, Framing::kBare);
    BlockWalk walk(Framing::kBare, out, packet.bytes);
    u32 length = 0;
    while (const u8* message = walk.next(length)) {
      by_locate_[load_big<2>(message + 1)].push_back(message);
      end_ = ReferenceBook::time_of(Feed::kItch, {message, length});
    }
  }
}

double ResearchDay::make_ticks(const ticks::TickDriver::Sink& sink) const {
  EngineConfig config = ticks::engine_for_ticks(backend_, {}, {});
  config.ring_slots = std::bit_ceil(static_cast<u32>(packets_.size() + 1));
  Engine engine(backend_, config, std::make_unique<ticks::TickDriver>(backend_, ticks::TickConfig{}, sink));
  for (const PacketDescriptor& packet : packets_) engine.ring().push(packet, 0);

  AnomalyCounts anomalies{};
  const Nanos start = steady_now();
  while (!engine.ring().is_drained()) {
    const std::optional<BatchResult> batch = engine.poll();
    if (!batch) continue;
    anomalies = batch->report.totals.anomalies;
    engine.release();
  }
  engine.park();
  const double seconds = to_seconds(steady_now() - start);
  if (anomalies != AnomalyCounts{}) throw Failure("the engine found fault with a simulated day");
  return seconds;
}

void ResearchDay::for_each_symbol(const std::function<void(const std::vector<ReferenceTick>&)>& use) const {
  for_each_in_parallel(by_locate_.size(), usable_cores(), [&](std::size_t locate) {
    ReferenceTicks reference(Feed::kItch, ticks::TickConfig{}.depth);
    std::vector<ReferenceTick> ticks;
    for (const u8* message : by_locate_[locate]) {
      if (auto tick = reference.apply({message, load_big<2>(message - 2)})) ticks.push_back(std::move(*tick));
    }
    if (!ticks.empty()) use(ticks);
  });
}

}  // namespace depthwall::bench
