#include "tools/bench/engine/open_loop.hpp"

#include <ctime>
#include <list>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"

namespace depthwall::bench {
namespace {

constexpr Nanos kStalledAfter = 10 * kSecond;

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return to_seconds(used.tv_sec * kSecond + used.tv_nsec);
}

std::vector<Nanos> schedule(std::size_t packets, const Offer& offer) {
  std::vector<Nanos> arrivals(packets);
  double time = 0;
  for (std::size_t i = 0; offer.packets_per_second != 0 && i < packets; ++i) {
    arrivals[i] = static_cast<Nanos>(time);
    time += 1e9 / static_cast<double>(offer.packets_per_second * sim::surge(offer.load, 1, arrivals[i]));
  }
  return arrivals;
}

// One engine and its place in the workload.
class Player {
 public:
  struct Finish {
    std::size_t packets;
    Nanos time;
  };

  Player(const Backend& backend, const EngineConfig& config, const Workload& workload)
      : drain(backend, config.depth,
              workload.timed_messages() * (workload.timed().size() < workload.timed_messages() ? 48 : 192) +
                  4096 * workload.opening().size()),
        engine(backend, config) {
    finishes.resize(workload.timed().size());  // Touched now, so that page faults stay off the clock.
    finishes.clear();
  }

  // With no arrivals, everything is due at once.
  void begin(std::span<const PacketDescriptor> packets, std::span<const Nanos> arrivals = {}) {
    packets_ = packets;
    arrivals_ = arrivals;
    pushed_ = refused_ = finished_ = 0;
    finishes.clear();
    tally = {};
  }

  [[nodiscard]] bool is_done() const { return finished_ == packets_.size() && drain.is_current(engine); }

  void step(Nanos start) {
    const Nanos now = steady_now();
    offer(now - start);
    if (engine.ring().is_drained() || progress_at_ < start) progress_at_ = now;
    if (now - progress_at_ > kStalledAfter) throw Failure("an engine made no progress for 10 s");
    if (drain.step(engine)) finishes.push_back({finished_, steady_now() - start});
    const std::optional<BatchResult> batch = engine.poll();
    if (!batch) return;
    progress_at_ = steady_now();
    finished_ += batch->report.packets;
    tally.add(batch->report);
    engine.release();
  }

  void play_at_once(std::span<const PacketDescriptor> packets) {
    begin(packets);
    for (const Nanos start = steady_now(); !is_done();) step(start);
  }

  Drain drain;
  Engine engine;
  std::vector<Finish> finishes;
  Served tally;

 private:
  void offer(Nanos elapsed) {
    const auto is_due = [&](std::size_t n) {
      return n < packets_.size() && (arrivals_.empty() || arrivals_[n] <= elapsed);
    };
    RxRing& ring = engine.ring();
    while (is_due(pushed_) && ring.free_slots() > 0) ring.push(packets_[pushed_++], 0);
    for (refused_ = std::max(refused_, pushed_); !arrivals_.empty() && is_due(refused_); ++refused_) ++tally.drops;
  }

  std::span<const PacketDescriptor> packets_;
  std::span<const Nanos> arrivals_;
  std::size_t pushed_ = 0;
  std::size_t refused_ = 0;
  std::size_t finished_ = 0;
  Nanos progress_at_ = 0;
};

std::optional<double> joules_since(const GpuMonitor& monitor, std::optional<double> before) {
  const std::optional<double> after = monitor.joules();
  return before && after ? std::optional(*after - *before) : std::nullopt;
}

// Returns the processor time that it took.
double drive(const std::vector<Player*>& players, Nanos start) {
  while (steady_now() < start) {
  }
  const double began = thread_seconds();
  while (!std::ranges::all_of(players, &Player::is_done)) {
    for (Player* player : players) player->step(start);
  }
  return thread_seconds() - began;
}

void add_results(const Player& player, std::span<const Nanos> arrivals, Served& served) {
  served.seconds = std::max(served.seconds, to_seconds(player.finishes.back().time));
  served.add(player.tally);
  served.drops += player.tally.drops;
  std::size_t packet = 0;
  for (const Player::Finish& finish : player.finishes) {
    for (; packet < std::min(finish.packets, arrivals.size()); ++packet)
      served.latencies.push_back(finish.time - arrivals[packet]);
  }
}

}  // namespace

double Served::percentile_us(double percent) const {
  const auto rank = static_cast<std::size_t>(percent / 100 * static_cast<double>(latencies.size() - 1));
  return static_cast<double>(latencies.at(rank)) / kMicrosecond;
}

Served serve(const Backend& backend, const EngineConfig& config, const Workload& workload, const Offer& offer) {
  const std::vector<Nanos> arrivals = schedule(offer.packets_per_second == 0 ? 0 : workload.timed().size(), offer);
  const GpuMonitor monitor(backend);
  std::list<Player> players;
  std::vector<std::vector<Player*>> by_thread(std::clamp(usable_cores() / 2, 1U, offer.loops));
  for (u32 loop = 0; loop < offer.loops; ++loop) {
    by_thread[loop % by_thread.size()].push_back(&players.emplace_back(backend, config, workload));
  }
  for (Player& player : players) {
    player.play_at_once(workload.opening());
    player.begin(workload.timed(), arrivals);
  }

  std::vector<std::jthread> spinners;
  while (offer.busy_host && spinners.size() < usable_cores()) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  Served served;
  const std::optional<double> joules = monitor.joules();
  const Nanos start = steady_now() + 10 * kMillisecond;  // Time for every thread to be ready.
  for_each_in_parallel(by_thread.size(), by_thread.size(), [&](std::size_t thread) {
    std::atomic_ref(served.host_cores) += drive(by_thread[thread], start);
  });
  served.gpu_joules = joules_since(monitor, joules);
  served.gpu_percent = monitor.busy_percent();
  spinners.clear();

  const Nanos stopping = steady_now();
  for (Player& player : players) player.engine.park();
  served.stop_seconds = to_seconds(steady_now() - stopping);

  for (Player& player : players) {
    workload.verify(player.engine, player.drain.settle());
    add_results(player, arrivals, served);
  }
  served.host_cores /= served.seconds;
  std::ranges::sort(served.latencies);
  return served;
}

Served serve_repeatedly(const Backend& backend, const EngineConfig& config, const Workload& workload, Nanos duration) {
  const GpuMonitor monitor(backend);
  Player player(backend, config, workload);
  const std::span<const PacketDescriptor> whole(workload.opening().begin(), workload.timed().end());
  Served served;
  const std::optional<double> joules = monitor.joules();
  for (const Nanos start = steady_now(); served.seconds < to_seconds(duration);
       served.seconds = to_seconds(steady_now() - start)) {
    player.engine.start_new_session();
    player.drain.start_over();
    player.play_at_once(whole);
    served.messages += player.tally.messages;
  }
  served.gpu_joules = joules_since(monitor, joules);
  workload.verify(player.engine, player.drain.settle());
  return served;
}

}  // namespace depthwall::bench
