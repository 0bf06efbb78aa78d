// Gives a node a cyclic day on a schedule that does not wait for it, so that queueing counts as latency.
#pragma once

#include "common/base/metrics.hpp"
#include "common/service/run_loop.hpp"
#include "node/receive/packet_source.hpp"
#include "node/sequence/fast_path.hpp"
#include "tools/bench/cluster/cyclic_day.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {

// On the steady clock, which a host's processes share.
struct Schedule {
  Nanos start;
  Nanos end;
  double messages_per_second;  // Outside bursts.
  sim::Load load;

  // How long that many messages take to arrive, this long after the start.
  [[nodiscard]] double span_ns(double messages, Nanos elapsed) const;
};

// The opening goes in at once. After that, a packet's receipt time is when it was due, however late it finds room.
// When the schedule ends, packets go in as fast as they can up to the next turn of a lap, where the source finishes.
// A lap lies in pinned memory, as if a NIC had put it there, and a thread of its own readies each packet for its next
// turn. No more of them are in the ring at once than its own memory would hold.
class ScheduledSource final : public PacketSource {
 public:
  static constexpr Nanos kMarketSpeed = 60;  // A few seconds then fill the wall's charts.

  // The day must outlive it.
  ScheduledSource(const CyclicDay& day, const Backend& backend, Metrics& metrics);

  // Once, from any thread.
  void follow(const Schedule& schedule);

  int step(Sequencer& sequencer, Nanos now) override;

  // Its last step had no packet readied.
  [[nodiscard]] bool awaits_generator() const { return awaits_generator_; }

  [[nodiscard]] Feed feed() const override { return Feed::kItch; }
  [[nodiscard]] Origin origin() const override { return Origin::kSimulated; }
  [[nodiscard]] bool finished() const override { return finished_; }

 private:
  struct Slot {
    u32 bytes;
    Nanos due_after;  // From the schedule's start.
  };

  [[nodiscard]] u8* written(std::size_t slot) const { return lap_.as<u8>() + slot * slot_bytes_; }
  int offer_opening(Sequencer& sequencer);
  int offer_laps(Sequencer& sequencer, Nanos now);
  int generate();

  const CyclicDay& day_;
  Histogram& feeding_;
  std::size_t slot_bytes_;
  Buffer lap_;
  std::vector<Slot> slots_;
  Schedule schedule_{};
  Nanos start_unix_ = 0;

  // These three count the laps' packets.
  alignas(64) std::atomic<u64> readied_{0};  // Publishes them, and the two above.
  alignas(64) std::atomic<u64> released_{0};
  alignas(64) u64 offered_ = 0;
  u64 last_readied_ = 0;
  u64 last_released_ = 0;
  std::size_t opening_packet_ = 0;
  u64 opening_sequence_ = 1;
  bool finished_ = false;
  bool awaits_generator_ = false;

  // The generator's.
  alignas(64) u64 sequence_;
  double due_after_ns_ = 0;
  std::optional<BackgroundLoop> generator_;
};

// The mean of the load's multiple of the usual rate, over this part of a schedule.
double mean_surge(sim::Load load, Nanos from, Nanos until);

}  // namespace depthwall::bench
