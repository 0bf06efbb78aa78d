#include "tools/bench/engine/open_loop.hpp"

#include <sched.h>

#include <ctime>
#include <future>
#include <list>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "node/ingest.hpp"
#include "node/sequence/fast_path.hpp"
#include "tools/bench/last_core.hpp"

namespace depthwall::bench {
namespace {

constexpr Nanos kLongStep = 10 * kMicrosecond;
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

// The packets that are due, as a line would give them.
class DuePackets final : public PacketSource {
 public:
  explicit DuePackets(const Workload& workload) : workload_(workload) {}

  int step(Sequencer& sequencer, Nanos /*now*/) override {
    const std::span<const PacketDescriptor> taken = due.first(std::min<std::size_t>(due.size(), sequencer.room()));
    if (taken.empty()) return 0;
    FastPath fast_path(sequencer);
    for (const PacketDescriptor& packet : taken) {
      __builtin_prefetch(packet.address + 1024);  // A NIC would have left it in the shared cache.
      __builtin_prefetch(&packet + 16);
      fast_path.offer(kLineA, {const_cast<u8*>(packet.address), packet.length}, 0, packet.channel);
    }
    due = due.subspan(taken.size());
    return static_cast<int>(taken.size());
  }

  [[nodiscard]] Feed feed() const override { return workload_.feed(); }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] Nanos arrival_time() const override { return 0; }
  [[nodiscard]] Date given_date() const override { return workload_.date(); }

  std::span<const PacketDescriptor> due;

 private:
  const Workload& workload_;
};

// One engine and its place in the workload.
class Player {
 public:
  struct Finish {
    std::size_t packets;
    Nanos time;
  };

  Player(const Backend& backend, EngineConfig config, const Workload& workload, bool is_sequenced = false)
      : drain(backend, config.depth,
              workload.timed_messages() * (workload.timed().size() < workload.timed_messages() ? 48 : 192) +
                  4096 * workload.opening().size()) {
    if (is_sequenced) {
      config.ring_bytes = EngineConfig{}.ring_bytes;
      auto source = std::make_unique<DuePackets>(workload);
      source_ = source.get();
      ingest_ = std::make_unique<Ingest>(std::move(source), backend, config);
    } else {
      config.feed = workload.feed();
      alone_ = std::make_unique<Engine>(backend, config);
    }
    drain.expect_frames(workload.timed().size());
    finishes.resize(workload.timed().size());  // Touched now, so that page faults stay off the clock.
    finishes.clear();
  }

  Engine& engine() { return ingest_ ? ingest_->engine() : *alone_; }

  // With no arrivals, everything is due at once.
  void begin(std::span<const PacketDescriptor> packets, std::span<const Nanos> arrivals = {}) {
    packets_ = packets;
    arrivals_ = arrivals;
    pushed_ = due_ = finished_ = 0;
    finishes.clear();
    tally = {};
  }

  [[nodiscard]] bool is_done() { return finished_ == packets_.size() && drain.is_current(engine()); }

  void step(Nanos start) {
    const Nanos now = steady_now();
    const Nanos pause = now - std::max(std::exchange(stepped_at_, now), start);
    if (pause > kLongStep) tally.long_step_seconds += to_seconds(pause);
    const std::size_t finished = finished_;
    const std::size_t due = due_;
    while (due_ < packets_.size() && (arrivals_.empty() || arrivals_[due_] <= now - start)) ++due_;
    ingest_ ? step_ingest(now) : step_engine();
    if (!arrivals_.empty()) tally.drops += due_ - std::max(pushed_, due);
    if (drain.step(engine())) finishes.push_back({finished_, steady_now() - start});
    if (finished_ != finished || finished_ == due_ || progress_at_ < start) progress_at_ = now;
    if (now - progress_at_ > kStalledAfter) throw Failure("an engine made no progress for 10 s");
  }

  void play_at_once(std::span<const PacketDescriptor> packets) {
    begin(packets);
    for (const Nanos start = steady_now(); !is_done();) step(start);
  }

  Drain drain;
  std::vector<Finish> finishes;
  Served tally;

 private:
  void take(const BatchResult& batch) {
    finished_ += batch.report.packets;
    tally.add(batch.report);
    if (batch.is_streamed) tally.streamed += batch.report.messages;
  }

  void step_engine() {
    RxRing& ring = engine().ring();
    while (pushed_ < due_ && ring.free_slots() > 0) ring.push(packets_[pushed_++], 0);
    const std::optional<BatchResult> batch = engine().poll();
    if (!batch) return;
    take(*batch);
    engine().release();
  }

  void step_ingest(Nanos now) {
    source_->due = packets_.subspan(pushed_, due_ - pushed_);
    ingest_->step(now, handlers_);
    pushed_ = due_ - source_->due.size();
    // The sequencer keeps some packets for itself, such as a channel's first.
    if (pushed_ == packets_.size() && ingest_->sequencer().is_caught_up() && engine().ring().is_drained())
      finished_ = pushed_;
  }

  std::unique_ptr<Engine> alone_;
  std::unique_ptr<Ingest> ingest_;
  DuePackets* source_ = nullptr;
  Ingest::Handlers handlers_{.on_batch = [this](const BatchResult& batch) { take(batch); }};
  std::span<const PacketDescriptor> packets_;
  std::span<const Nanos> arrivals_;
  std::size_t due_ = 0;
  std::size_t pushed_ = 0;
  std::size_t finished_ = 0;
  Nanos progress_at_ = 0;
  Nanos stepped_at_ = 0;
};

// Gives the calling thread the last of its cores, or all the others.
void choose_cores(bool takes_last) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const int last = last_usable_core();
  if (takes_last) {
    CPU_ZERO(&cores);
    CPU_SET(last, &cores);
  } else {
    CPU_CLR(last, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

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
  served.long_step_seconds += player.tally.long_step_seconds;
  served.streamed += player.tally.streamed;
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
    by_thread[loop % by_thread.size()].push_back(&players.emplace_back(backend, config, workload, offer.is_sequenced));
  }
  for (Player& player : players) {
    player.play_at_once(workload.opening());
    player.begin(workload.timed(), arrivals);
  }

  std::vector<std::jthread> spinners;
  while (offer.host != Host::kQuiet && spinners.size() < usable_cores()) {
    spinners.emplace_back([&](const std::stop_token& stop) {
      if (offer.host == Host::kBusyElsewhere) choose_cores(false);
      while (!stop.stop_requested()) {
      }
    });
  }
  Served served;
  const std::optional<double> joules = monitor.joules();
  const Nanos start = steady_now() + 50 * kMillisecond;  // Time for every thread to be ready.
  for_each_in_parallel(by_thread.size(), by_thread.size(), [&](std::size_t thread) {
    // On a thread that ends, and takes its choice of core with it.
    const auto run = [&] {
      if (offer.host == Host::kBusyElsewhere) choose_cores(true);
      return drive(by_thread[thread], start);
    };
    std::atomic_ref(served.host_cores) += std::async(std::launch::async, run).get();
  });
  served.gpu_joules = joules_since(monitor, joules);
  served.gpu_percent = monitor.busy_percent();
  spinners.clear();

  const Nanos stopping = steady_now();
  for (Player& player : players) player.engine().park();
  served.stop_seconds = to_seconds(steady_now() - stopping);

  for (Player& player : players) {
    workload.verify(player.engine(), player.drain.settle());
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
    player.engine().start_new_session();
    player.drain.start_over();
    player.play_at_once(whole);
    served.messages += player.tally.messages;
  }
  served.gpu_joules = joules_since(monitor, joules);
  workload.verify(player.engine(), player.drain.settle());
  return served;
}

}  // namespace depthwall::bench
