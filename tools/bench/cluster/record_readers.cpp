#include "tools/bench/cluster/record_readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <depthwall/records.hpp>
#include <fstream>

#include "common/control/control_socket.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/subscriber_process.hpp"
#include "tools/bench/latency_tally.hpp"
#include "tools/bench/wall/measured_node.hpp"

namespace depthwall::bench {
namespace {

struct ReaderSetup {
  Address node;
  std::optional<Key> secret;
  bool shared_memory;
};

// Of the timed span.
struct ReaderFigures {
  double rows_per_second;
  Nanos p50_delay;  // From a packet's receipt until its row was read.
  Nanos p99_delay;
  u64 missed_messages;
  bool has_right_orders;
};

// A sum over resting orders, which adds and removals keep up without a book.
u64 change_in_orders(const client::Batch& batch) {
  u64 sum = 0;
  for (const client::Order order : batch.as<client::Order>()) {
    const u64 weight = scramble(order.order_id() + order.price() + order.side()[0] + 256 * order.symbol().back());
    sum += order.action() == "add" ? weight * order.shares() : 0 - weight * order.shares();
  }
  return sum;
}

client::Batch next_snapshot(client::RecordStream& stream) {
  for (const Nanos deadline = steady_now() + kStartUpMax; steady_now() < deadline;) {
    if (client::Batch batch = stream.next(); batch.snapshot) return batch;
  }
  throw Failure("no snapshot came");
}

ReaderFigures read_until_closed(const client::Servers& servers, bool shared_memory) {
  const client::RecordSubscription all{.shared_memory = shared_memory};
  client::RecordStream stream(servers, all);
  client::Batch batch = next_snapshot(stream);
  if (batch.layout->is_shared_memory != shared_memory) throw Failure("the records did not come by shared memory");
  u64 orders = change_in_orders(batch);
  send_record(STDIN_FILENO, 'B');
  const TimedSpan span = receive_record<TimedSpan>(STDIN_FILENO).value_or(TimedSpan{});
  u64 rows = 0;
  u64 missed = 0;
  LatencyTally delays;
  while (batch.state != "closed" && steady_now() < span.until + kStartUpMax) {
    batch = stream.next();
    orders = (batch.snapshot ? 0 : orders) + change_in_orders(batch);
    if (const Nanos now = steady_now(); now < span.from || now >= span.until) continue;
    for (const control::Missed& gap : batch.missed) missed += gap.last() + 1 - gap.first();
    if (batch.snapshot || batch.size() == 0) continue;
    rows += batch.size();
    delays.add(unix_now() - batch[batch.size() / 2].receive_time(), batch.size());
  }
  client::RecordStream fresh(servers, all);
  u64 expected = 0;
  do {
    batch = fresh.next();
    expected = (batch.snapshot ? 0 : expected) + change_in_orders(batch);
  } while (batch.state != "closed" && steady_now() < span.until + kStartUpMax);
  return {static_cast<double>(rows) / to_seconds(span.until - span.from), delays.percentile(50), delays.percentile(99),
          missed, orders == expected && batch.state == "closed"};
}

struct Load {
  const char* label;
  double messages_per_second;
  bool shared_memory;
  bool is_encrypted = false;
};

Row measure(const Bench& bench, const CyclicDay& day, const Load& load) {
  const std::optional<KeyPair> keys = load.is_encrypted ? std::optional(new_key_pair()) : std::nullopt;
  const std::unique_ptr<FedNode> node = start_node(bench, day, keys);
  const Address address = node->await_opening();
  TalkingChild reader(kRecordReaderFlag, {}, false);
  const Nanos asked_at = steady_now();
  send_record(reader.socket.get(),
              ReaderSetup{address, keys ? std::optional(keys->secret) : std::nullopt, load.shared_memory});
  reader.await<char>(kStartUpMax, "taking a snapshot");

  const Nanos start = steady_now();
  const TimedSpan span{start + (is_short(bench) ? 0 : kSecond), start + (is_short(bench) ? kSecond / 2 : 4 * kSecond)};
  send_record(reader.socket.get(), span);
  node->follow({start, span.until + 100 * kMillisecond,
                is_short(bench) ? static_cast<double>(bench.messages) : load.messages_per_second, sim::Load::kSteady});
  std::this_thread::sleep_for(std::chrono::nanoseconds(span.from - steady_now()));
  const PathCosts before = costs_of(*node);
  std::this_thread::sleep_for(std::chrono::nanoseconds(span.until - steady_now()));
  const PathCosts costs = costs_of(*node).since(before);

  const auto figures = reader.await<ReaderFigures>(2 * kStartUpMax, "reading records");
  reader.finish();
  if (!figures.has_right_orders) throw Failure("a reader's orders differ from the node's");
  if (!keys) {  // A watcher has none.
    Watcher watcher({address});
    verify(watcher, day);
  }
  node->finish();
  return {{"label", load.label},
          {"m_msg_per_s", static_cast<double>(costs.messages) / to_seconds(span.until - span.from) / 1e6},
          {"m_rows_per_s", figures.rows_per_second / 1e6},
          {"missed_messages", figures.missed_messages},
          {"delay_p50_us", 1e6 * to_seconds(figures.p50_delay)},
          {"delay_p99_us", 1e6 * to_seconds(figures.p99_delay)},
          {"snapshot_s", to_seconds(start - asked_at)}};
}

}  // namespace

void serve_as_record_reader() {
  const std::optional<ReaderSetup> setup = receive_record<ReaderSetup>(STDIN_FILENO);
  if (!setup) throw UsageError("{} is for the processes that records starts; run that", kRecordReaderFlag);
  client::Servers servers{{setup->node.text()}};
  const Descriptor key_file(memfd_create("key", MFD_CLOEXEC));
  if (setup->secret) {
    servers.key = fmt::format("/proc/self/fd/{}", key_file.get());
    std::ofstream(servers.key) << "secret " << hex_of(*setup->secret) << '\n';
  }
  send_record(STDIN_FILENO, read_until_closed(servers, setup->shared_memory));
}

Row measure_records(const Bench& bench, const CyclicDay& day, const char* label, double messages_per_second) {
  return measure(bench, day, {label, messages_per_second, true});
}

void run_records(const Bench& bench) {
  const CyclicDay day(day_for(bench));
  for (const Load& load :
       {Load{"shared-02", 2e6, true}, Load{"shared-10", 10e6, true}, Load{"shared-20", 20e6, true},
        Load{"shared-30", 30e6, true}, Load{"tcp-05", 5e6, false}, Load{"tcp-10", 10e6, false},
        Load{"encrypted-2", 2e6, false, true}, Load{"encrypted-5", 5e6, false, true}, Load{"flat-out", 1e12, true}}) {
    if (bench.wants(load.label)) bench.repeat("m_rows_per_s", [&] { return measure(bench, day, load); });
  }
}

}  // namespace depthwall::bench
