#include "tools/bench/engine/throughput.hpp"

#include <bit>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/gpu/gpu_monitor.hpp"
#include "tools/bench/engine/verifier.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

constexpr u64 kStretches = 10;

class Run {
 public:
  Run(const Backend& backend, const ThroughputConfig& config)
      : config_(config),
        feed_(day_in(config.engine.feed)),
        stretch_(std::max<u64>(config.messages / kStretches, 1)),
        drain_(backend, config.engine.depth, stretch_ * (backend.is_gpu() ? 32 : 160)),
        engine_(backend, engine_config()),
        verifier_(config.profile.symbols, config.engine.depth, config.engine.feed != Feed::kPitch) {
    drain_.on_changes = [this](const VenueChanges& changes) {
      for (const Trade& trade : changes.trades) logged_volumes_[trade.symbol] += trade.shares;
    };
    if (feed_.feed() != Feed::kItch) twin_.emplace(day_in(Feed::kItch));
  }

  Throughput measure() {
    Throughput result;
    const u64 warm_up = feed_.opening_events() + std::min<u64>(stretch_, 4'000'000);
    for (Throughput untimed; itch().sent() < warm_up;)
      run_stretch(std::min(stretch_, warm_up - itch().sent()), untimed);
    for (u64 stretch = 0; stretch < kStretches; ++stretch) run_stretch(stretch_, result);
    return result;
  }

 private:
  [[nodiscard]] sim::SimFeed day_in(Feed feed) const {
    return {feed, {.profile = config_.profile, .threads = usable_cores()}, UINT64_MAX};
  }
  sim::SimFeed& itch() { return twin_ ? *twin_ : feed_; }

  [[nodiscard]] EngineConfig engine_config() const {
    EngineConfig engine = config_.engine;
    engine.ring_slots = static_cast<u32>(std::bit_ceil(config_.one_message_packets ? stretch_ : stretch_ / 16 + 64));
    engine.ring_bytes = stretch_ * (config_.one_message_packets ? 80 : 56) + 2 * RxRing::kPacketBytesMax;
    return engine;
  }

  PacketDescriptor queue(const sim::PacketLimits& limits, Throughput& result) {
    RxRing& ring = engine_.ring();
    u8* room = ring.reserve(sim::SimFeed::kPacketBytesMax);
    if (room == nullptr || ring.free_slots() == 0) throw Failure("the benchmark's ring is too small for a stretch");
    const Framing framing = network_framing(feed_.feed());
    const sim::Packet packet = feed_.write_packet(framing, room, limits);
    ring.keep(packet.bytes);
    const PacketDescriptor descriptor{room, packet.sequence, packet.bytes, 0, packet.count, 0, framing, packet.channel};
    ring.push(descriptor, 0);
    result.bytes += packet.bytes + sizeof(PacketDescriptor);
    return descriptor;
  }

  void fill_ring(u64 messages, Throughput& result) {
    packets_.clear();
    const u64 end = itch().sent() + messages;
    if (!twin_) {
      while (feed_.sent() < end)
        packets_.push_back(queue({.messages = config_.one_message_packets ? 1 : end - feed_.sent()}, result));
      return;
    }
    twin_bytes_.resize(stretch_ * 56 + sim::SimFeed::kPacketBytesMax);
    for (u8* out = twin_bytes_.data(); twin_->sent() < end; out += packets_.back().length) {
      const sim::Packet packet = twin_->write_packet(Framing::kBare, out, {.messages = end - twin_->sent()});
      packets_.emplace_back(out, packet.sequence, packet.bytes, 0, packet.count, 0, Framing::kBare);
    }
    while (feed_.next_time() <= itch().time()) queue({.until = itch().time()}, result);
  }

  void run_stretch(u64 messages, Throughput& result) {
    const u64 before = feed_.sent();
    fill_ring(messages, result);
    const u64 bytes_before = drain_.bytes();
    const u64 trades_before = engine_.log().logged;
    const Nanos start = steady_now();
    while (!engine_.ring().is_drained() || !drain_.is_current(engine_)) {
      drain_.step(engine_);
      const std::optional<BatchResult> batch = engine_.poll();
      if (!batch) continue;
      result.add(batch->report);
      anomalies_ = batch->report.totals.anomalies;
      engine_.release();
    }
    const double seconds = to_seconds(steady_now() - start);
    result.seconds += seconds;
    result.stretch_rates.push_back(static_cast<double>(feed_.sent() - before) / seconds);
    result.frame_bytes += drain_.bytes() - bytes_before;
    result.trades += engine_.log().logged - trades_before;
    const VenueImage& image = drain_.settle();
    drain_.rewind(engine_);
    if (anomalies_ != AnomalyCounts{} || !verifier_.agrees(packets_, image, logged_volumes_, engine_.books())) {
      throw Failure("the engine's books differ from the reference's at message {}", feed_.sent());
    }
  }

  ThroughputConfig config_;
  sim::SimFeed feed_;
  std::optional<sim::SimFeed> twin_;  // The same day as ITCH, when the feed is another.
  Bytes twin_bytes_;
  u64 stretch_;
  Drain drain_;
  Engine engine_;
  std::vector<u64> logged_volumes_ = std::vector<u64>(kSymbolsMax);
  Verifier verifier_;
  std::vector<PacketDescriptor> packets_;  // Of ITCH.
  AnomalyCounts anomalies_{};
};

}  // namespace

Throughput measure_throughput(const Backend& backend, const ThroughputConfig& config) {
  Run run(backend, config);
  Throughput result = run.measure();
  if (const auto memory = GpuMonitor(backend).memory()) result.gpu_memory_gb = memory->used_bytes / 1e9;
  return result;
}

}  // namespace depthwall::bench
