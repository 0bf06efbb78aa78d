// A node, an aggregator and a wall as real processes, through three sessions of bursts and faults.
#include <csignal>

#include "common/base/parallel.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/running_exchange.hpp"
#include "tools/bench/cluster/watcher.hpp"
#include "tools/bench/engine/ladder_audit.hpp"
#include "tools/bench/level_checksum.hpp"
#include "tools/bench/service_process.hpp"

namespace depthwall::bench {
namespace {

constexpr u32 kSessions = 3;
constexpr u64 kTwiceThePeak = 3'480'000;  // Nasdaq's busiest second had 1.74 M messages.
constexpr double kBurstsMean = 1.27;      // Of the rate between them.
constexpr u64 kSamplesOfASession = 40;
constexpr u64 kMessagesToLose = 4'000'000;  // More than a socket holds, and than is asked for again.

sim::LiveConfig exchange_for(const Bench& bench) {
  const bool is_trial = bench.seconds == 0 && bench.messages != 0;
  const auto rate = static_cast<double>(bench.messages == 0 ? kTwiceThePeak : bench.messages);
  const double seconds = is_trial ? 6 : bench.seconds == 0 ? 480 : bench.seconds;
  sim::LiveConfig config{.messages = std::max<u64>(static_cast<u64>(rate * seconds / kSessions), 1000),
                         .sessions = kSessions,
                         .linger = kHour};
  config.exchange = {.profile = sim::profile_named("2019").fitted_to(config.messages),
                     .load = sim::Load::kBursts,
                     .threads = std::max(usable_cores() / 4, 1U),
                     .halt_every = 1'000'000};
  config.exchange.profile.messages_per_second = static_cast<u64>(rate / kBurstsMean);
  config.faults = {
      .loss_percent = 1, .loss_burst = 4, .duplicate_percent = 0.5, .reorder_percent = 0.5, .outage = 2 * kMillisecond};
  return config;
}

class Soak {
 public:
  explicit Soak(const Bench& bench)
      : bench_(bench),
        config_(exchange_for(bench)),
        node_({"node", "--venue", "SIM", "--feed", "itch", "--line-a", ports_[0].text(), "--line-b", ports_[1].text(),
               "--rerequest", ports_[2].text(), "--rerequest-rate", "50000", "--depth",
               std::to_string(bench.engine.depth), "--max-orders",
               std::to_string(100'000 + 4 * config_.exchange.profile.resting_orders)},
              bench.backend),
        wall_({"wall", "--from", aggregator_.address().text(), "--headless", "--size",
               bench.backend.is_gpu() ? "1920x1080" : "640x360", "--fps", bench.backend.is_gpu() ? "60" : "2"},
              bench.backend) {}

  void run() {
    for (const ServiceProcess* service : {&node_, &aggregator_, &wall_}) service->await("/healthz");
    watcher_.await(State::kStale);
    RunningExchange exchange(
        config_, sim::ServerConfig{.lines = {ports_[0], ports_[1]}, .rerequest = ports_[2], .reply_loss_percent = 1});
    const Nanos began = steady_now();
    for (u32 session = 1; session <= kSessions; ++session) bench_.report(follow_session(exchange, session));
    const double seconds = to_seconds(steady_now() - began);
    Row total{{"seconds", seconds}, {"m_msg_per_s", static_cast<double>(kSessions * config_.messages) / seconds / 1e6}};
    total.update(settle_accounts(exchange));
    const bool ended_whole = watcher_.image().info.state == State::kClosed;
    for (ServiceProcess* service : {&wall_, &aggregator_, &node_}) service->stop();
    total["books_checked"] = audit_.finish();
    bench_.report(total);
    if (!ended_whole) throw Failure("the last session lost messages, though its node was never frozen");
  }

 private:
  struct Peaks {
    std::array<double, 3> resident_mb{};  // Node, aggregator, wall.
    double gpu_mb = 0;
  };

  void follow_until(const RunningExchange& exchange, u64 messages) {
    for (Idler idler; exchange.sent_in_all < std::min(messages, kSessions * config_.messages);) {
      if (stop_requested()) throw Stopped();
      const Nanos now = steady_now();
      idler.after(watcher_.step(now), now);
      claim_books();
    }
  }

  // Once for each sample, when they are next called right.
  void claim_books() {
    const VenueImage& image = watcher_.image();
    if (image.session != 0 && std::exchange(seen_session_, image.session) != image.session) ++sessions_seen_;
    if (wants_claim_ && is_trusted(image.info.state) && image.info.sequence != 0) {
      audit_.add({sessions_seen_, image.info.sequence, checksum_of(image)});
      wants_claim_ = false;
    }
  }

  void freeze(const ServiceProcess& service, const RunningExchange& exchange, u64 messages) {
    service.process().signal(SIGSTOP);
    follow_until(exchange, exchange.sent_in_all + messages);
    service.process().signal(SIGCONT);
  }

  // Every session has the same faults, so that their memory can be compared. The last must end whole.
  void make_trouble(const RunningExchange& exchange, u32 session, u64 sample) {
    const u64 two_seconds = std::min(2 * config_.exchange.profile.messages_per_second, config_.messages / 50);
    if (sample == 10) freeze(wall_, exchange, two_seconds);
    if (sample == 20) freeze(aggregator_, exchange, two_seconds);
    if (sample == 34 && session < kSessions) freeze(node_, exchange, std::min(kMessagesToLose, config_.messages / 10));
  }

  void note(Peaks& peaks) const {
    const std::array services{&node_, &aggregator_, &wall_};
    for (std::size_t i = 0; i < services.size(); ++i)
      peaks.resident_mb[i] = std::max(peaks.resident_mb[i], services[i]->process().resident_mb());
    peaks.gpu_mb = std::max(peaks.gpu_mb, node_.scrape().sum("gpu_memory_used_bytes") / 1e6);
  }

  Row follow_session(RunningExchange& exchange, u32 session) {
    const Nanos began = steady_now();
    std::array<Peaks, 2> halves;
    for (u64 sample = 1; sample <= kSamplesOfASession; ++sample) {
      wants_claim_ = true;
      follow_until(exchange, (session - 1) * config_.messages + config_.messages * sample / kSamplesOfASession);
      note(halves[(sample - 1) * 2 / kSamplesOfASession]);
      make_trouble(exchange, session, sample);
    }
    const auto by_half = [&](std::size_t service) {
      return Row{halves[0].resident_mb[service], halves[1].resident_mb[service]};
    };
    const Exported node = node_.scrape();
    return {{"session", session},
            {"m_msg_per_s", static_cast<double>(config_.messages) / to_seconds(steady_now() - began) / 1e6},
            {"busiest_ms_m_msg_per_s", node.sum("peak_messages_per_second") / 1e6},
            {"sim_pause_ms", 1e3 * to_seconds(exchange.longest_pause.exchange(0))},
            {"lost_so_far", static_cast<u64>(node.sum("messages_lost_total"))},
            {"overflows_so_far", static_cast<u64>(node.sum("socket_overflows_total"))},
            {"node_mb", by_half(0)},
            {"aggregator_mb", by_half(1)},
            {"wall_mb", by_half(2)},
            {"gpu_mb", {halves[0].gpu_mb, halves[1].gpu_mb}}};
  }

  // The sums of docs/lines.md. Heartbeats go on, so they are read until one falls between two.
  Row settle_accounts(const RunningExchange& exchange) {
    watcher_.await([&](const VenueInfo& info) {
      return info.sequence == config_.messages && (info.state == State::kClosed || info.state == State::kIncomplete);
    });
    wants_claim_ = true;
    claim_books();
    for (const Nanos deadline = steady_now() + kMinute;; std::this_thread::sleep_for(std::chrono::milliseconds(30))) {
      const Exported node = node_.scrape();
      const auto count = [&](std::string_view name) { return static_cast<u64>(node.sum(name)); };
      u64 fates = 0;
      for (const std::string_view fate : {"used", "heartbeat", "duplicate", "late", "unbuffered", "malformed"})
        fates += count(fmt::format("packets_{}_total", fate));
      const Exported wall = wall_.scrape();
      const Row accounts{{"sent", exchange.sent_in_all.load()},
                         {"applied", count("messages_total")},
                         {"lost", count("messages_lost_total")},
                         {"repaired", count("repair_messages_total")},
                         {"socket_overflows", count("socket_overflows_total")},
                         {"wall_frames", static_cast<u64>(wall.sum("frames_total"))}};
      if (wall.sum("link_checksum_mismatches_total") + aggregator_.scrape().sum("link_checksum_mismatches_total") != 0)
        throw Failure("the aggregator's or the wall's books failed their checksum");
      if (exchange.sent_in_all == count("messages_total") + count("messages_lost_total") &&
          exchange.delivered == count("packets_total") + count("socket_overflows_total") &&
          fates == count("packets_total") + count("repair_packets_total") &&
          wall.sum("messages_total") == node.sum("messages_total")) {
        return accounts;
      }
      if (steady_now() > deadline) {
        throw Failure("the counters do not add up: {}, with {} packets delivered, {} received and {} disposed of",
                      accounts.dump(), exchange.delivered.load(), count("packets_total"), fates);
      }
    }
  }

  const Bench& bench_;
  sim::LiveConfig config_;
  std::vector<Address> ports_ = free_udp_addresses(3);  // Two lines, and the server for re-requests.
  ServiceProcess node_;
  ServiceProcess aggregator_{{"aggregator", "--from", node_.address().text()}};
  ServiceProcess wall_;
  Watcher watcher_{{aggregator_.address()}};
  LadderAudit audit_{config_, bench_.engine.depth};
  u64 seen_session_ = 0;
  u32 sessions_seen_ = 0;
  bool wants_claim_ = false;
};

}  // namespace

void run_soak(const Bench& bench) { Soak(bench).run(); }

}  // namespace depthwall::bench
