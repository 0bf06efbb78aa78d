// Gives a node a cyclic day on a schedule that does not wait for it, so that queueing counts as latency.
#pragma once

#include "common/base/metrics.hpp"
#include "node/receive/packet_source.hpp"
#include "tools/bench/cluster/cyclic_day.hpp"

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
class ScheduledSource final : public PacketSource {
 public:
  static constexpr Nanos kMarketSpeed = 60;  // A few seconds then fill the wall's charts.

  // The day must outlive it.
  ScheduledSource(const CyclicDay& day, Metrics& metrics) : day_(day), feeding_(metrics.stage_latency("feed")) {}

  // Once, from any thread.
  void follow(const Schedule& schedule);

  int step(Sequencer& sequencer, Nanos now) override;

  [[nodiscard]] Feed feed() const override { return Feed::kItch; }
  [[nodiscard]] Origin origin() const override { return Origin::kSimulated; }
  [[nodiscard]] bool finished() const override { return finished_; }

 private:
  bool offer_if_due(Sequencer& sequencer, Nanos now);
  bool offer(Sequencer& sequencer, Nanos received_unix);

  const CyclicDay& day_;
  Histogram& feeding_;

  Schedule schedule_{};
  Nanos start_unix_ = 0;
  std::atomic<bool> has_schedule_{false};  // Publishes the two above.

  std::size_t packet_ = 0;
  u64 sequence_ = 1;
  double due_after_ns_ = 0;  // From the schedule's start to the next packet.
  bool finished_ = false;
};

// The mean of the load's multiple of the usual rate, over this part of a schedule.
double mean_surge(sim::Load load, Nanos from, Nanos until);

}  // namespace depthwall::bench
