#include <list>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "node/ingest.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"
#include "node/receive/udp_source.hpp"
#include "tools/bench/engine/drain.hpp"
#include "tools/bench/engine/workload.hpp"
#include "tools/bench/receive/receive_suite.hpp"
#include "tools/bench/receive/ring_wire.hpp"

namespace depthwall::bench {
namespace {

using Packets = std::span<const PacketDescriptor>;

Workload small_packets(const Bench& bench, u64 part, u64 on_cpu) {
  return {{}, bench.profile("2019"), bench.length(part, on_cpu), true, bench.engine.depth};
}

// One thread that receives, arbitrates, and takes frames of everything.
class Receiver {
 public:
  Receiver(const Bench& bench, std::unique_ptr<PacketSource> source, const Workload& workload)
      : drain_(bench.backend, bench.engine.depth, 96 * workload.timed_messages() + 4096 * workload.opening().size()),
        ingest_(std::move(source), bench.backend, {.depth = bench.engine.depth, .gpu = bench.engine.gpu}) {}

  // Until so many more packets have come and all are applied. Returns the seconds that it took.
  double receive(u64 packets) {
    const Channel& channel = *ingest_.sequencer().channels()[0];
    wanted_ += packets;
    const Nanos start = steady_now();
    for (Nanos worked_at = start; channel.packets_heard() < wanted_ || !ingest_.engine().ring().is_drained() ||
                                  !drain_.is_current(ingest_.engine());) {
      drain_.step(ingest_.engine());
      const Nanos now = steady_now();
      if (ingest_.step(now) > 0) worked_at = now;
      if (now - worked_at > kMinute || ingest_.is_stalled(now - kMinute))
        throw Failure("packets went missing on the way");
    }
    return to_seconds(steady_now() - start);
  }

  void verify(const Workload& workload) { workload.verify(ingest_.engine(), drain_.settle()); }

 private:
  Drain drain_;
  Ingest ingest_;
  u64 wanted_ = 0;
};

// A NIC fills buffers faster than one thread can, so several threads take a line's bursts in turn.
class WireCrew {
 public:
  WireCrew(const std::string& port, const Backend& backend, u32 threads, Packets packets, const Address& to)
      : packets_(packets), to_(to), stride_(threads * RingWire::kBurst) {
    for (u32 thread = 0; thread < threads; ++thread) {
      threads_.emplace_back([this, thread, wire = attach_wire(port, backend, 0)](const std::stop_token& stop) {
        work(stop, *wire, thread * RingWire::kBurst);
      });
    }
  }

 private:
  void work(const std::stop_token& stop, RingWire& wire, std::size_t first) {
    const auto until = [&](const auto& is_done) {
      while (!is_done() && !stop.stop_requested()) wire.pause();
      return !stop.stop_requested();
    };
    std::array<ByteView, RingWire::kBurst> payloads;
    for (; first < packets_.size(); first += stride_) {
      const std::size_t count = std::min(packets_.size() - first, payloads.size());
      for (std::size_t i = 0; i < count; ++i) payloads[i] = {packets_[first + i].address, packets_[first + i].length};
      if (!until([&] { return wire.fill(std::span(payloads).first(count), to_, 0); }) ||
          !until([&] { return sent_.load(std::memory_order_acquire) == first && wire.flush(); })) {
        return;
      }
      sent_.store(first + count, std::memory_order_release);
    }
  }

  Packets packets_;
  Address to_;
  std::size_t stride_;
  std::atomic<std::size_t> sent_{0};
  std::vector<std::jthread> threads_;
};

Row measure_dpdk(const Bench& bench, const Workload& workload, u32 lines) {
  LinesConfig config{"SIM", Feed::kItch};
  DpdkConfig dpdk;
  for (u32 line = 0; line < lines; ++line) {
    config.lines.push_back({0xC0000202 + line, 26477});  // Unicast, since a ring device would hear its own IGMP.
    dpdk.ports.push_back(RingWire::new_device());
  }
  Metrics metrics;
  Receiver receiver(bench, open_dpdk_lines(config, dpdk, bench.backend, metrics), workload);
  const u32 threads = std::clamp(usable_cores() / 2 / lines, 1U, 4U);
  const auto pass = [&](Packets packets) {
    std::list<WireCrew> nics;
    for (u32 line = 0; line < lines; ++line) {
      nics.emplace_back(dpdk.ports[line], bench.backend, threads, packets, config.lines[line]);
    }
    return receiver.receive(lines * packets.size());
  };
  pass(workload.opening());
  const double seconds = pass(workload.timed());
  receiver.verify(workload);
  const double rate = static_cast<double>(workload.timed().size()) / seconds / 1e6;
  return {{"lines", lines},
          {"m_packets_per_s", lines * rate},
          {"m_msg_per_s", rate},
          {"filling_threads", lines * threads},
          {"messages", workload.timed_messages()}};
}

// The least that any receiver must do: one buffer for each datagram, and no sender's address or receive time.
class BareReceiver {
 public:
  explicit BareReceiver(const Address& line) : socket_(open_line(line, {})) {
    const int off = 0;
    setsockopt(socket_.get(), SOL_SOCKET, SO_TIMESTAMPNS, &off, sizeof off);
    for (std::size_t i = 0; i < headers_.size(); ++i) {
      parts_[i] = {&slots_[i * LineReceiver::kSlotBytes], LineReceiver::kSlotBytes};
      headers_[i].msg_hdr = {.msg_iov = &parts_[i], .msg_iovlen = 1};
    }
  }

  double receive(i64 packets) {
    const Nanos start = steady_now();
    while (packets > 0) {
      const int got = recvmmsg(socket_.get(), headers_.data(), headers_.size(), 0, nullptr);
      if (got < 0 && steady_now() - start > kMinute) throw Failure("packets went missing on the way");
      packets -= std::max(got, 0);
    }
    return to_seconds(steady_now() - start);
  }

  [[nodiscard]] std::size_t buffer_bytes() const {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &bytes, &size);
    return bytes;
  }

 private:
  Descriptor socket_;
  Bytes slots_ = Bytes(LineReceiver::kBurst * LineReceiver::kSlotBytes);
  std::array<iovec, LineReceiver::kBurst> parts_{};
  std::array<mmsghdr, LineReceiver::kBurst> headers_{};
};

// A sender is slower than either receiver. So each round fills a socket's buffer off the clock, and times emptying it.
Row measure_socket(const Bench& bench, const Workload& workload) {
  Metrics metrics;
  const Address line = free_udp_address();
  Receiver receiver(bench, open_lines({"SIM", Feed::kItch, {line}}, metrics), workload);
  const Address bare_line = free_udp_address();
  BareReceiver bare(bare_line);
  const LineSender sender({line, bare_line}, {});
  const std::size_t round = bare.buffer_bytes() / 4096;  // The kernel charges well over a datagram's length.

  std::array<double, 2> seconds{};
  for (Packets packets : {workload.opening(), workload.timed()}) {
    seconds = {};
    for (std::size_t count = 0; !packets.empty(); packets = packets.subspan(count)) {
      count = std::min(round, packets.size());
      for (const std::size_t which : {0, 1}) {
        for (const PacketDescriptor& packet : packets.first(count)) sender.send(which, {packet.address, packet.length});
        seconds[which] += which == 0 ? receiver.receive(count) : bare.receive(static_cast<i64>(count));
      }
    }
  }
  receiver.verify(workload);
  const double millions = static_cast<double>(workload.timed().size()) / 1e6;
  return {{"m_msg_per_s", millions / seconds[0]},
          {"bare_m_packets_per_s", millions / seconds[1]},
          {"percent_of_bare", 100 * seconds[1] / seconds[0]},
          {"packets_a_round", round}};
}

}  // namespace

void run_dpdk(const Bench& bench) {
  start_dpdk(kEalWithoutNic);
  const Workload workload = small_packets(bench, 30'000'000, 5'000'000);
  for (const u32 lines : {1, 2}) bench.repeat("m_packets_per_s", [&] { return measure_dpdk(bench, workload, lines); });
}

void run_socket(const Bench& bench) {
  const Workload workload = small_packets(bench, 1'000'000, 1'000'000);
  bench.repeat("percent_of_bare", [&] { return measure_socket(bench, workload); });
}

}  // namespace depthwall::bench
