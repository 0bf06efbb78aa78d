// `depthwall node` on DPDK's virtual devices, and its flags for lines.
#include <sched.h>

#include "kernels/book/engine_view.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"
#include "node/receive/line_socket.hpp"
#include "tests/support/own_network.hpp"
#include "tests/support/ports.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

Words node(const Words& more) {
  return Words{"node", "--venue",   "X",   "--feed",       "itch",  "--listen",
               ":0",   "--backend", "cpu", "--max-orders", "100000"} +
         more;
}

TEST(NodeLines, ALineOfAnotherFeedIsNamedInTheLog) {
  const std::string line = "127.0.0.1:" + free_udp_port();
  const Process live(node({"--line-a", line}));
  std::ignore = live.address();
  ASSERT_EQ(run({"sim", "--feed", "pillar", "--messages", "200", "--rate", "2000", "--line-a", line}).code, 0);
  EXPECT_THAT(live.logged("are not itch packets"), HasSubstr("another feed or dialect: line A had packets of pillar"));
}

class DpdkNode : public testing::Test {
 protected:
  void SetUp() override {
    if (!why_no_dpdk().empty()) GTEST_SKIP() << "needs DPDK: " << why_no_dpdk();
  }

  static Words on_port(const std::string& device, const Words& more) {
    return node(Words{"--dpdk-eal", "--no-huge --no-pci -m 256", "--dpdk-port", device} + more);
  }

  TempFolder folder;
};

TEST_F(DpdkNode, ReadsAPcapDeviceAndJoinsAndLeavesItsGroupOnItsVlan) {
  if (!has_programs({"tcprewrite", "tshark"})) GTEST_SKIP() << "needs tcprewrite and tshark";
  const std::string day = folder.path("day.pcap");
  const std::string tagged = folder.path("tagged.pcap");
  const std::string sent = folder.path("sent.pcap");
  ASSERT_EQ(run({"sim", "--messages", "100000", "--output", day}).code, 0);
  shell("tcprewrite --enet-vlan=add --enet-vlan-tag=7 --enet-vlan-pri=0 --enet-vlan-cfi=0 -i " + day + " -o " + tagged);
  Process live(on_port("net_pcap0,rx_pcap=" + tagged + ",tx_pcap=" + sent,
                       {"--line-a", "233.252.0.1:26477", "--vlan", "7", "--interface", "192.0.2.2"}));
  ASSERT_TRUE(reaches(live, "X closed"));
  EXPECT_EQ(books({"--from", live.address()}), books({day}));
  ASSERT_EQ(live.stop().code, 0);
  EXPECT_EQ(shell("tshark -r " + sent +
                  " -o ip.check_checksum:TRUE -T fields -E separator=, -e vlan.id -e ip.src -e ip.dst"
                  " -e ip.checksum.status -e igmp.type -e igmp.maddr -e igmp.checksum.status | uniq"),
            "7,192.0.2.2,233.252.0.1,1,0x16,233.252.0.1,1\n"
            "7,192.0.2.2,224.0.0.2,1,0x17,233.252.0.1,1\n");
}

TEST_F(DpdkNode, KeepsItsGroupOnASwitchThatForwardsOnlyToMembers) {
  in_own_network([this] {
    const FarHost exchange;
    shell(R"(
        ip link add name switch type bridge mcast_query_response_interval 10 mcast_query_interval 50
        ip link set switch type bridge mcast_startup_query_interval 20 mcast_querier 1
        ip link add name port type veth peer name nic
        for side in near port; do ip link set $side master switch; done
        bridge link set dev port mcast_flood off
        for link in switch port nic; do ip link set $link up; done
        nft add table netdev wire
        nft add chain netdev wire in '{ type filter hook ingress device port priority 0; }'
        nft add rule netdev wire in ip daddr 239.1.1.1 igmp type membership-report-v2 counter)");
    Process live(on_port("net_af_packet0,iface=nic", {"--line-a", "239.1.1.1:5001", "--interface", "192.0.2.3"}));
    EXPECT_THAT(live.logged("admits "), HasSubstr("promiscuous"));
    // Unasked, it reports three times in the first minute.
    ASSERT_TRUE(
        eventually([] { return std::stoi(shell("nft list table netdev wire | sed -n 's/.*packets //p'")) > 5; }));
    EXPECT_THAT(shell("bridge mdb show"), HasSubstr("port port grp 239.1.1.1"));

    const Words day{"sim", "--messages", "200", "--rate", "20000"};
    ASSERT_EQ(exchange.start(day + Words{"--line-a", "239.1.1.1:5001", "--interface", FarHost::kIp}).wait().code, 0);
    ASSERT_TRUE(reaches(live, "X closed"));
    ASSERT_EQ(run(day + Words{"--output", folder.path("day")}).code, 0);
    EXPECT_EQ(books({"--from", live.address()}), books({folder.path("day")}));
  });
}

TEST_F(DpdkNode, SaysWhyAPortOrGpuMemoryCannotBeHad) {
  const Words line{"--line-a", "192.0.2.2:5001"};
  const Outcome unknown = run(on_port("0000:ff:1f.7", line));
  EXPECT_EQ(unknown.code, 1);
  EXPECT_THAT(unknown.err, HasSubstr("cannot open --dpdk-port '0000:ff:1f.7'"));
  const Outcome no_gpu = run(on_port("net_pcap0,tx_pcap=" + folder.path("sent"), line + Words{"--dpdk-gpu-memory"}));
  EXPECT_EQ(no_gpu.code, 2);
  EXPECT_THAT(no_gpu.err, HasSubstr("--dpdk-gpu-memory needs --backend gpu"));
}

TEST(NodeLines, AGroupIsHeardOnlyOnItsLinesOwnInterface) {
  in_own_network([] {
    const FarHost exchange;
    const Address group{0xEF010101, 5001};
    const Address near{0xC0000202, 0};
    const Address loopback{0x7F000001, 0};
    std::array<LineReceiver, 2> lines{LineReceiver(group, near), LineReceiver(group, loopback)};
    LineSender({group}, near).send(Bytes{0});
    LineSender({group}, loopback).send(Bytes{1});
    Bytes slots(LineReceiver::kBurst * LineReceiver::kSlotBytes);
    std::array<Bytes, 2> heard;
    EXPECT_TRUE(eventually([&] {
      for (std::size_t line = 0; line < lines.size(); ++line) {
        for (const Datagram& datagram : lines[line].receive(slots.data())) heard[line].push_back(datagram.payload[0]);
      }
      return !heard[0].empty() && !heard[1].empty();
    }));
    EXPECT_THAT(heard, testing::ElementsAre(Bytes{0}, Bytes{1}));
  });
}

TEST(NodeLines, ACoreIsTakenByThePollingThreadAlone) {
  const std::string core = std::to_string(sched_getcpu());
  const Process live(node({"--line-a", "127.0.0.1:" + free_udp_port(), "--core", core}));
  EXPECT_THAT(live.logged("polling on core "), testing::StartsWith(core + ", of NUMA node"));
  ASSERT_TRUE(reaches(live, "X stale"));
  EXPECT_THAT(read_text("/proc/" + std::to_string(live.id()) + "/status"),
              HasSubstr("Cpus_allowed_list:\t" + core + "\n"));
}

TEST(NodeLines, ItHasTheMemoryForItsOrdersBeforeTheFirstPacket) {
  constexpr u64 kOrders = 4'000'000;
  const Process live({"node", "--venue", "X", "--feed", "itch", "--listen", ":0", "--backend", "cpu", "--line-a",
                      "127.0.0.1:" + free_udp_port(), "--max-orders", std::to_string(kOrders)});
  ASSERT_TRUE(reaches(live, "X stale"));
  const std::string status = read_text("/proc/" + std::to_string(live.id()) + "/status");
  const u64 resident_bytes = std::stoul(status.substr(status.find("RssAnon:") + 8)) * 1024;
  EXPECT_GT(resident_bytes, 2 * kOrders * sizeof(book::OrderSlot));
}

TEST(NodeLines, FlagsThatCannotWorkTogetherAreRefusedByName) {
  for (const auto& [flags, named] : std::vector<std::pair<Words, std::string>>{
           {{"--vlan", "7"}, "--vlan needs --dpdk-port"},
           {{"--dpdk-gpu-memory"}, "--dpdk-gpu-memory needs --dpdk-port"},
           {{"--rerequest-tcp", "127.0.0.1:9"}, "--rerequest-tcp"},
           {{"--snapshot", "127.0.0.1:9", "--credentials", "/nonexistent"}, "/nonexistent"},
           {{"--reorder-packets", "0"}, "--reorder-packets"},
           {{"--core", "1000"}, "--core"}}) {
    const Outcome outcome = run(node(Words{"--line-a", "127.0.0.1:" + free_udp_port()} + flags));
    EXPECT_EQ(outcome.code, 2) << named;
    EXPECT_THAT(outcome.err, HasSubstr(named));
  }
}

}  // namespace
}  // namespace depthwall::test
