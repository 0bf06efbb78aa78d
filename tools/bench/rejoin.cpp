#include "common/link/subscriber.hpp"
#include "common/service/run_loop.hpp"
#include "tools/bench/child_process.hpp"
#include "tools/bench/receive_suite.hpp"
#include "tools/bench/workload.hpp"
#include "tools/sim/exchange_server.hpp"

namespace depthwall::bench {
namespace {

constexpr u64 kRate = 100'000;  // Between three and four times the profile's daily mean.

// An exchange in mid-day, on a thread of its own.
class RunningExchange {
 public:
  RunningExchange(const sim::Profile& profile, u64 skipped)
      : server_({.exchange = {profile}, .messages = UINT64_MAX, .skipped = skipped, .packet_messages = 1},
                {.lines = {line}, .stream = Address{}}) {}

  void fall_silent() { wants_silence_ = true; }
  [[nodiscard]] Address snapshot_address() const { return server_.stream_address(); }

  const Address line = free_udp_address();
  std::atomic<Nanos> connected_at{0};   // The first connection since this was last zeroed.
  std::atomic<u64> snapshot_orders{0};  // At that time.
  std::atomic<u64> final_sequence{0};   // Once it is silent.

 private:
  int step(Nanos now) {
    if (wants_silence_) {
      server_.exchange().fall_silent();
      final_sequence = server_.exchange().feed().sent();
    }
    const u64 connections = server_.connections();
    const int work = server_.step(now);
    if (server_.connections() != connections && connected_at == 0) {
      snapshot_orders = server_.exchange().desk().snapshot_orders();
      connected_at = now;
    }
    return work;
  }

  sim::ExchangeServer server_;
  std::atomic<bool> wants_silence_{false};
  BackgroundLoop loop_{[this](Nanos now) { return step(now); }};
};

// A node's process, and a subscriber to it.
class WatchedNode final : private VenueListener {
 public:
  WatchedNode(const Bench& bench, const RunningExchange& exchange)
      : process_({"node", "--venue", "SIM", "--feed", "itch", "--line-a", exchange.line.text(), "--snapshot",
                  exchange.snapshot_address().text(), "--listen", port_.address.text(), "--depth",
                  std::to_string(bench.engine.depth)},
                 bench.backend) {}

  const VenueImage& await_live(u64 sequence) {
    const Nanos deadline = steady_now() + 2 * kMinute;
    for (Idler idler; image_ == nullptr || image_->info.state != State::kLive || image_->info.sequence < sequence;) {
      const Nanos now = steady_now();
      if (now > deadline || process_.has_ended()) throw Failure("the node did not become live");
      idler.after(subscriber_.step(*this, now), now);
    }
    return *image_;
  }

 private:
  void on_snapshot(const VenueImage& image, Nanos /*now*/) override { image_ = &image; }
  void on_update(const VenueImage& /*image*/, const FrameRecords& /*records*/, Nanos /*received_unix*/,
                 Nanos /*now*/) override {}

  ReservedPort port_;
  ChildProcess process_;
  Metrics metrics_;
  Subscriber subscriber_{connect_uplink(port_.address), metrics_};
  const VenueImage* image_ = nullptr;
};

}  // namespace

void run_rejoin(const Bench& bench) {
  sim::Profile profile = bench.profile("2025");
  profile.messages_per_second = bench.messages == 0 ? kRate : 500;
  profile.resting_orders += profile.resting_orders / 5;  // The books thin out by a sixth once trading starts.
  const u64 opening = sim::Exchange({profile}).opening_events();
  const u64 skipped = opening + bench.length(2'000'000, 2'000'000);
  RunningExchange exchange(profile, skipped);
  std::optional<WatchedNode> node(std::in_place, bench, exchange);
  node->await_live(skipped);

  std::vector<Row> runs;
  while (runs.size() < bench.repeats) {
    node.reset();
    exchange.connected_at = 0;
    const Nanos started_at = steady_now();
    node.emplace(bench, exchange).await_live(skipped);
    const double seconds = to_seconds(steady_now() - exchange.connected_at);
    runs.push_back({{"snapshot_to_live_s", seconds},
                    {"start_to_live_s", to_seconds(steady_now() - started_at)},
                    {"m_msg_per_s", static_cast<double>(exchange.snapshot_orders) / seconds / 1e6},
                    {"snapshot_orders", exchange.snapshot_orders.load()},
                    {"live_msg_per_s", profile.messages_per_second}});
  }

  exchange.fall_silent();
  while (exchange.final_sequence == 0 && !stop_requested()) std::this_thread::yield();
  const u64 checksum = node->await_live(exchange.final_sequence).checksum();
  if (checksum !=
      Workload({}, profile, exchange.final_sequence - opening, false, bench.engine.depth).ladders_checksum()) {
    throw Failure("the node's books differ from the reference's");
  }
  bench.report(median_of(runs, "snapshot_to_live_s"));
}

}  // namespace depthwall::bench
