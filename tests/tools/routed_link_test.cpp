// Links between hosts that are not simply on one network.
#include <fmt/core.h>

#include "tests/support/own_network.hpp"

namespace depthwall::test {
namespace {

// A node on the far host, and an aggregator here that greets it at `ip`.
void expect_link(const FarHost& far, const std::string& ip) {
  const TempFolder folder;
  ASSERT_EQ(run({"sim", "--messages", "5000", "--output", folder.path("day")}).code, 0);
  const Words over_tcp{"UCX_TLS=tcp", depthwall_program()};
  const Process node =
      far.start(over_tcp + Words{"node", "--venue", "X", "--file", folder.path("day"), "--speed", "max", "--listen",
                                 far.ip + ":7001", "--insecure", "--backend", "cpu", "--max-orders", "100000"},
                "env");
  const Process aggregator(over_tcp + Words{"aggregator", "--from", ip + ":7001", "--listen", ":0"}, "env");
  ASSERT_TRUE(reaches(aggregator, "X closed")) << node.log() << aggregator.log();
  EXPECT_EQ(books({"--from", aggregator.address()}), books({folder.path("day")}));
}

TEST(RoutedLink, OnlyTheGreetingGoesThroughAVirtualAddress) {
  in_own_network([] {
    FarHost::make_switch();
    const FarHost far(1);
    shell(
        "ip link add name uplink type veth; ip address add 198.51.100.2/24 dev uplink; ip link set uplink up; "
        "nft 'add table ip service; "
        "add chain ip service out { type nat hook output priority -100; }; "
        "add chain ip service back { type nat hook postrouting priority 100; }; "
        "add rule ip service back oifname near masquerade; "
        "add rule ip service out ip daddr 198.51.100.1 tcp dport 7001 dnat to " +
        far.ip + "'");
    expect_link(far, "198.51.100.1");
  });
}

TEST(RoutedLink, KeepsOffInterfacesThatOnlyReachAnExchange) {
  in_own_network([] {
    FarHost::make_switch();
    const FarHost far(1);
    shell("ln -s /nowhere /sys/class/net/lines");
    const auto add_lines = [](int host) {
      return fmt::format(
          "ip link add name lines type veth peer name exchange; ip address add 203.0.113.{}/24 dev lines; "
          "ip link set exchange up; ip link set lines up; "
          "until ip link show lines | grep -q 'state UP'; do sleep 0.05; done",
          host);
    };
    shell(add_lines(1));
    ASSERT_EQ(far.start({"-ec", add_lines(2)}, "sh").wait().code, 0);
    expect_link(far, far.ip);
  });
}

TEST(RoutedLink, AListenerOnEveryAddressLinksOnEachNetworkAndNamesThem) {
  in_own_network([] {
    FarHost::make_switch();
    const FarHost far(1);
    // UCX would choose among equals by their order, so one comes before `near` and one after.
    for (const auto& [name, ip] : {std::pair{"early", "198.51.100.2"}, std::pair{"other", "203.0.113.2"}}) {
      shell(
          fmt::format("ln -s /nowhere /sys/class/net/{0}; ip link add name {0} type veth peer name {0}-end; "
                      "ip address add {1}/24 dev {0}; ip link set {0}-end up; ip link set {0} up; "
                      "until ip link show {0} | grep -q 'state UP'; do sleep 0.05; done",
                      name, ip));
    }
    ASSERT_TRUE(eventually([] { return shell("ip link show near").find("state UP") != std::string::npos; }));
    const TempFolder folder;
    ASSERT_EQ(run({"sim", "--messages", "5000", "--output", folder.path("day")}).code, 0);
    ASSERT_EQ(run({"keygen", "--output", folder.path("rack")}).code, 0);
    const auto over_tcp = [&](const Words& arguments) {
      return Words{"UCX_TLS=tcp", depthwall_program()} + arguments + Words{"--key", folder.path("rack.key")};
    };
    const Process node(over_tcp({"node", "--venue", "X", "--file", folder.path("day"), "--speed", "max", "--listen",
                                 "0.0.0.0:7001", "--backend", "cpu", "--max-orders", "100000"}),
                       "env");
    EXPECT_EQ(node.logged("--listen 0.0.0.0:7001 serves "),
              "127.0.0.1:7001, 192.0.2.2:7001, 198.51.100.2:7001, 203.0.113.2:7001");

    const auto follow = [&](const std::string& ip) {
      return over_tcp({"aggregator", "--from", ip + ":7001", "--listen", ":0"});
    };
    const Process distant = far.start(follow(FarHost::kNearIp), "env");
    const Process local(follow("127.0.0.1"), "env");
    const Process beside(follow("203.0.113.2"), "env");
    for (const Process* aggregator : {&distant, &local, &beside}) {
      EXPECT_EQ(aggregator->logged("X is closed"), " at sequence 5000");
    }
    EXPECT_EQ(books({"--from", beside.address(), "--key", folder.path("rack.key")}), books({folder.path("day")}));
  });
}

}  // namespace
}  // namespace depthwall::test
