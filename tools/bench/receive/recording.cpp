// What recording costs the thread that ingests, and how long a restarted node takes to reload it.
#include <filesystem>

#include "common/base/error.hpp"
#include "node/archive/archived_lines.hpp"
#include "node/archive/parts.hpp"
#include "node/index/indexer.hpp"
#include "node/index/shortcut.hpp"
#include "node/ingest.hpp"
#include "node/sequence/fast_path.hpp"
#include "tools/bench/engine/drain.hpp"
#include "tools/bench/engine/workload.hpp"
#include "tools/bench/receive/receive_suite.hpp"

namespace depthwall::bench {
namespace {

constexpr double kMessagesPerSecond = 20e6;

// One line of full packets, on a schedule. Those that are late come at once.
class PacedLine final : public PacketSource {
 public:
  explicit PacedLine(LinesConfig config) : config_(std::move(config)) {}

  void begin(std::span<const PacketDescriptor> packets) {
    packets_ = packets;
    began_at_ = steady_now();
    messages_ = 0;
    tap_time_ = 0;
  }

  int step(Sequencer& sequencer, Nanos now) override {
    const double due = to_seconds(now - began_at_) * kMessagesPerSecond;
    datagrams_.clear();
    const std::size_t most = std::min({packets_.size(), LineReceiver::kBurst, std::size_t{sequencer.room()}});
    for (const Nanos received = unix_now(); datagrams_.size() < most && static_cast<double>(messages_) < due;) {
      const PacketDescriptor& packet = packets_[datagrams_.size()];
      for (u32 at = 0; at < packet.length; at += 64) __builtin_prefetch(packet.address + at);  // As a socket leaves it.
      datagrams_.push_back({{const_cast<u8*>(packet.address), packet.length}, received});
      messages_ += packet.count;
    }
    if (datagrams_.empty()) return 0;
    packets_ = packets_.subspan(datagrams_.size());
    const Nanos before = steady_now();
    config_.tap->take(config_.lines[0], datagrams_);
    const Nanos after = steady_now();
    tap_time_ += after - before - (steady_now() - after);  // Less the clock's own time.
    FastPath fast_path(sequencer);
    for (const Datagram& datagram : datagrams_) fast_path.offer(kLineA, datagram.payload, datagram.received_unix);
    return static_cast<int>(datagrams_.size());
  }

  [[nodiscard]] Feed feed() const override { return config_.feed; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] bool has_sent_all() const { return packets_.empty(); }
  [[nodiscard]] double tap_seconds() const { return to_seconds(tap_time_); }

 private:
  LinesConfig config_;
  std::span<const PacketDescriptor> packets_;
  std::vector<Datagram> datagrams_;
  Nanos began_at_ = 0;
  u64 messages_ = 0;
  Nanos tap_time_ = 0;
};

class RecordingNode {
 public:
  RecordingNode(const Bench& bench, const Workload& workload, const std::string& folder)
      : drain_(bench.backend, bench.engine.depth, 0),
        ingest_(archive::open_archived_lines(
                    {"SIM", Feed::kItch, {{0xEFFF0001, 26477}}},
                    [this](const LinesConfig& config) {
                      auto line = std::make_unique<PacedLine>(config);
                      line_ = line.get();
                      return line;
                    },
                    {folder}, {}, metrics_),
                bench.backend, {.depth = bench.engine.depth, .gpu = bench.engine.gpu}),
        workload_(workload) {
    if (const auto shortcut = archive::Shortcut::for_reload(ingest_.source(), {})) shortcut->begin(ingest_);
  }

  // After any reload, and with frames cut unless there are no packets. Returns the seconds that it took.
  double play(std::span<const PacketDescriptor> packets) {
    line_->begin(packets);
    const Nanos start = steady_now();
    while (ingest_.source().reload() != Reload::kOver || !line_->has_sent_all() ||
           !ingest_.engine().ring().is_drained()) {
      const Nanos now = steady_now();
      if (!packets.empty()) drain_.step(ingest_.engine());
      ingest_.step(now);
      if (ingest_.is_stalled(now - kMinute)) throw Failure("the engine has stalled");
    }
    return to_seconds(steady_now() - start);
  }

  void verify() {
    while (!drain_.is_current(ingest_.engine())) drain_.step(ingest_.engine());
    workload_.verify(ingest_.engine(), drain_.settle());
  }

  [[nodiscard]] std::vector<FullBook> books() { return ingest_.engine().books(); }
  [[nodiscard]] u64 trades() const { return ingest_.engine().log().logged; }
  [[nodiscard]] double tap_seconds() const { return line_->tap_seconds(); }
  u64 finish() { return ingest_.source().finish_recording(); }

 private:
  Metrics metrics_;
  PacedLine* line_ = nullptr;
  Drain drain_;
  Ingest ingest_;
  const Workload& workload_;
};

Row measure(const Bench& bench, const Workload& workload) {
  std::string folder = std::filesystem::temp_directory_path() / "depthwall-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw Failure("cannot make {}: {}", folder, errno_text());
  const std::shared_ptr<void> remover(nullptr, [&](void* /*nothing*/) {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  });
  const auto messages = static_cast<double>(workload.timed_messages());
  std::optional<RecordingNode> node(std::in_place, bench, workload, folder);
  node->play(workload.opening());
  const double seconds = node->play(workload.timed());
  Row row{{"m_msg_per_s", messages / seconds / 1e6},
          {"percent_of_thread_at_20_m", 100 * node->tap_seconds() * kMessagesPerSecond / messages},
          {"packets_left_out", node->finish()},
          {"messages", workload.timed_messages()}};
  if (row["packets_left_out"] != 0) throw Failure("the disk fell behind: {}", row.dump());
  node->verify();
  const std::vector<FullBook> books = node->books();

  const u64 trades = node->trades();
  const auto restart = [&] {
    const Nanos start = steady_now();
    node.emplace(bench, workload, folder).play({});
    const double taken = to_seconds(steady_now() - start);
    if (node->trades() != trades || !std::ranges::equal(node->books(), books, {}, &FullBook::sides, &FullBook::sides))
      throw Failure("the reloaded books differ from those that were recorded");
    node.reset();
    return taken;
  };

  node.reset();
  row["reload_seconds"] = restart();
  const Nanos start = steady_now();
  archive::update_index({archive::recordings_in(folder, "SIM").at(0)}, {.threads = bench.backend.threads},
                        [](const Ingest& /*ingest*/, Nanos /*now*/) {});
  row["index_seconds"] = to_seconds(steady_now() - start);
  row["indexed_reload_seconds"] = restart();
  return row;
}

}  // namespace

void run_archive(const Bench& bench) {
  const Workload workload(bench.backend, bench.profile("2019"), bench.length(305'000'000, 50'000'000), false,
                          bench.engine.depth);
  bench.repeat("percent_of_thread_at_20_m", [&] { return measure(bench, workload); });
}

}  // namespace depthwall::bench
