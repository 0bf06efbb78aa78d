// The DPDK receive path, over its ring device.
#include "common/gpu/gpu_memory.hpp"
#include "node/archive/archived_lines.hpp"
#include "node/capture/open_capture.hpp"
#include "node/ingest.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/files.hpp"
#include "tests/support/held_driver.hpp"
#include "tests/support/simulated_day.hpp"
#include "tools/bench/receive/ring_wire.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::test {
namespace {

using bench::RingWire;

constexpr std::array<Address, 2> kLines{{{0xC0000202, 5001}, {0xC0000202, 5002}}};

Address address_of(u32 line, u32 channel) {
  return {kLines.at(line).ip, static_cast<u16>(kLines.at(line).port + 10 * channel)};
}

LinesConfig lines_of(Feed feed, u32 channels) {
  LinesConfig config{.venue = "X", .feed = feed, .addresses = channels};
  for (u32 i = 0; i < 2 * channels; ++i) config.lines.push_back(address_of(i / channels, i % channels));
  return config;
}

struct RingPorts {
  RingPorts(const Backend& backend, Feed feed, const DpdkConfig& config, std::unique_ptr<book::Driver> driver = nullptr,
            u32 channels = 1)
      : vlan(config.vlan),
        ingest(open_dpdk_lines(lines_of(feed, channels), config, backend, metrics), backend, small_engine(feed),
               std::move(driver)) {
    for (const std::string& port : config.ports) {
      wires.push_back(bench::attach_wire(port, backend, header_bytes(network_framing(feed))));
    }
  }

  void send(u32 line, ByteView packet) { send(line, packet, kLines.at(line), vlan); }
  void send(u32 line, ByteView packet, const Address& to, u16 tag) {
    RingWire& wire = *wires[line % wires.size()];
    ASSERT_TRUE(wire.fill({&packet, 1}, to, tag) && wire.flush());
  }

  void drain(Nanos now = kHour) {
    while (ingest.step(now) > 0) {
    }
  }

  u16 vlan;
  Metrics metrics;
  Ingest ingest;
  std::vector<std::unique_ptr<RingWire>> wires;
};

class Dpdk : public OnBackend {
 protected:
  void SetUp() override {
    if (!why_no_dpdk().empty()) GTEST_SKIP() << "needs DPDK: " << why_no_dpdk();
    OnBackend::SetUp();
    if (!IsSkipped()) start_dpdk(bench::kEalWithoutNic);
  }

  static void expect_the_days_books(Feed feed, const DpdkConfig& config) {
    constexpr u64 kMessages = 20'000;
    sim::LiveConfig day{.feed = feed, .messages = kMessages, .packet_messages = 5, .lines = 2};
    day.exchange.profile = sim::profile_named("2019").fitted_to(kMessages);
    day.exchange.profile.messages_per_second = 50'000;
    day.faults = {.duplicate_percent = 5, .reorder_percent = 10};
    RingPorts ports(backend(), feed, config);
    sim::LiveExchange exchange(day, [&](u32 line, ByteView packet, u32 /*channel*/) { ports.send(line, packet); });
    for (Nanos now = kHour; !exchange.finished() && !HasFailure(); now += kMillisecond) {
      exchange.step(now);
      ports.drain(now);
    }
    EXPECT_EQ(ports.ingest.state(kHour), State::kClosed);
    EXPECT_TRUE(books_of(ports.ingest.engine()) ==
                ReferenceDay(feed, simulated_day(feed, day.exchange, kMessages)).books_after(kMessages));
    for (const auto& wire : ports.wires) EXPECT_EQ(wire->buffers_in_use(), 0);
  }

  // Past a session's opening, whose packets are read whole.
  static u64 open_session(RingPorts& ports) {
    const Messages listings(25, Itch().directory());
    u64 sequence = 1;
    for (; sequence < 5000; sequence += listings.size()) ports.send(kLineA, mold_packet(sequence, listings));
    ports.drain();
    return sequence;
  }
};

TEST_P(Dpdk, OnePortOrTwoGiveTheReferencesBooksAndEveryBufferComesBack) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep}) {
    expect_the_days_books(feed, {.ports = {RingWire::new_device()}, .vlan = 7});
    expect_the_days_books(feed, {.ports = {RingWire::new_device(), RingWire::new_device()}});
  }
}

TEST_P(Dpdk, EachChannelIsTakenFromItsOwnAddressOnBothLines) {
  for (const Feed feed : {Feed::kPitch, Feed::kPillar}) {
    for (const DpdkConfig& config :
         {DpdkConfig{{RingWire::new_device()}}, {{RingWire::new_device(), RingWire::new_device()}}}) {
      constexpr u32 kChannels = 3;
      sim::LiveConfig day{.feed = feed, .messages = 10'000, .packet_messages = 5, .lines = 2};
      day.exchange = {.profile = sim::profile_named("2019").fitted_to(day.messages), .channels = kChannels};
      RingPorts ports(backend(), feed, config, nullptr, kChannels);
      u32 packets = 0;
      sim::LiveExchange exchange(day, [&](u32 line, ByteView packet, u32 channel) {
        // Line B alone has some of them.
        if (line == kLineB || ++packets % 7 != 0) ports.send(line, packet, address_of(line, channel), 0);
      });
      for (Nanos now = kHour; !exchange.finished() && !HasFailure(); now += kMillisecond) {
        exchange.step(now);
        ports.drain(now);
      }
      EXPECT_TRUE(is_trusted(ports.ingest.state(kHour)));
      EXPECT_TRUE(
          books_of(ports.ingest.engine()) ==
          ReferenceDay(Feed::kItch, simulated_day(Feed::kItch, day.exchange, day.messages)).books_after(day.messages));
    }
  }
}

TEST_P(Dpdk, MessagesSplitFromTheirHeadersGiveTheReferencesBooks) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeep, Feed::kIexDeepPlus}) {
    expect_the_days_books(feed, {.ports = {RingWire::new_device()}, .gpu_memory = true});
  }
}

TEST_P(Dpdk, TheEngineReadsAPacketInItsMbufWhichIsKeptUntilThen) {
  for (const bool gpu_memory : {false, true}) {
    RingPorts ports(backend(), Feed::kItch, {.ports = {RingWire::new_device()}, .gpu_memory = gpu_memory});
    const Bytes packet = mold_packet(open_session(ports), Messages{Itch().add(1, 'B', 77, 5000)});
    ports.send(kLineA, packet);
    ports.send(kLineB, packet);
    ports.ingest.step(kHour);
    EXPECT_EQ(ports.wires[0]->buffers_in_use(), 1);  // The repeat has gone back already.
    const RxRing& ring = ports.ingest.engine().ring();
    const PacketDescriptor& queued = ring.descriptors()[(ring.head().packets - 1) % ring.slots()];
    EXPECT_EQ(queued.framing, gpu_memory ? Framing::kBare : Framing::kMoldUdp64);
    if (backend().is_gpu()) {
      EXPECT_EQ(gpu_holding(queued.address), gpu_memory ? backend().gpu : -1);
    }
    ports.drain();
    EXPECT_EQ(ports.ingest.engine().books().at(0).sides[kBid].at(0).shares, 77);
    EXPECT_EQ(ports.wires[0]->buffers_in_use(), 0);
  }
}

TEST_P(Dpdk, AStoppedEngineKeepsItsMbufsAndThenHasPacketsCopied) {
  constexpr u64 kPackets = 40'000;  // More than a port has mbufs.
  bool is_held = true;
  RingPorts ports(backend(), Feed::kItch, {.ports = {RingWire::new_device()}}, std::make_unique<HeldDriver>(is_held));
  for (u64 id = 1; id <= kPackets && !HasFailure(); ++id) {
    ports.send(kLineA, mold_packet(id, Messages{Itch().add(id, 'B', 1, 5000)}));
    ports.ingest.step(kHour);
    if (id != 100) continue;
    EXPECT_EQ(ports.wires[0]->buffers_in_use(), 100);
  }
  EXPECT_EQ(ports.ingest.sequencer().counters().packets[kLineA], kPackets);
  if (backend().is_gpu()) return;  // Its tables are out of the CPU driver's reach.
  is_held = false;
  ports.drain();
  EXPECT_EQ(ports.ingest.engine().books().at(0).sides[kBid].at(0).shares, kPackets);
  EXPECT_EQ(ports.wires[0]->buffers_in_use(), 0);
}

TEST_P(Dpdk, ARecordingReadsBackToTheNodesBooks) {
  const TempFolder folder;
  const DpdkConfig config{.ports = {RingWire::new_device()}};
  Metrics metrics;
  const auto open = [&](const LinesConfig& lines) { return open_dpdk_lines(lines, config, backend(), metrics); };
  Ingest node(archive::open_archived_lines(lines_of(Feed::kItch, 1), open, {folder.path("day.pcap")}, {}, metrics),
              backend(), small_engine());
  const std::unique_ptr<RingWire> wire =
      bench::attach_wire(config.ports[0], backend(), header_bytes(Framing::kMoldUdp64));
  for (u64 id = 1; id <= 6000; ++id) {
    const Bytes packet = mold_packet(id, Messages{Itch().add(id, 'B', id, 5000 + id % 9 * 100)});
    ASSERT_TRUE(wire->fill(std::array{ByteView(packet)}, kLines[0], 0) && wire->flush());
    while (node.step(kHour) > 0) {
    }
  }
  EXPECT_EQ(node.source().finish_recording(), 0);
  Ingest reader(open_capture(folder.path("day.pcap"), {}, kFlatOut), {}, small_engine());
  while (!reader.finished()) reader.step(kHour);
  EXPECT_EQ(reader.totals().messages, 6000);
  EXPECT_TRUE(books_of(reader.engine()) == books_of(node.engine()));
}

TEST_P(Dpdk, FramesOfAnotherVlanOrAddressAreCountedAndNotApplied) {
  const std::string device = RingWire::new_device();
  RingPorts ports(backend(), Feed::kItch, {.ports = {device}, .vlan = 7});
  const Bytes packet = mold_packet(1, Messages{Itch().directory()});
  ports.send(kLineA, packet, kLines[kLineA], 8);
  ports.send(kLineA, packet, kLines[kLineA], 0);
  ports.send(kLineA, packet, {0xC0000203, 5001}, 7);
  ports.drain();
  EXPECT_EQ(ports.ingest.totals().sequence, 0);
  const Labels labels{{"venue", "X"}, {"port", device}, {"cause", "other_traffic"}};
  EXPECT_EQ(ports.metrics.counter("nic_drops_total", "", labels).value(), 3);
  EXPECT_EQ(ports.wires[0]->buffers_in_use(), 0);
}

DW_TEST_ON(Dpdk, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
