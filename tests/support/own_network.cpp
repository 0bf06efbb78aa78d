#include "tests/support/own_network.hpp"

#include <fmt/core.h>

namespace depthwall::test {

void in_own_network(const std::function<void()>& test) {
  if (std::getenv("DEPTHWALL_IN_OWN_NETWORK") != nullptr) {
    shell("ip link set lo up");
    test();
    return;
  }
  const auto inside = [](const Words& command) {
    const char* path = std::getenv("PATH");
    const Words words{fmt::format("PATH={}:/usr/sbin:/sbin", path == nullptr ? "/usr/bin" : path),
                      "DEPTHWALL_IN_OWN_NETWORK=1",
                      "unshare",
                      "--net",
                      "--mount",
                      "--map-user=1000",
                      "--map-group=1000",
                      "--keep-caps"};
    return Process(words + command, "env").wait(2 * kPatience);  // So that the inner test ends its own processes.
  };
  if (const Outcome probe = inside({"sh", "-c",
                                    "ip link add type veth && ip link add type bridge && nft add table ip probe && "
                                    "mount -t tmpfs none /sys/class/net"});
      probe.code != 0) {
    GTEST_SKIP() << "needs user namespaces with veth, bridges, mounts and nftables: " << probe.err;
  }
  const testing::TestInfo& info = *testing::UnitTest::GetInstance()->current_test_info();
  const Outcome outcome = inside({std::filesystem::read_symlink("/proc/self/exe"),
                                  fmt::format("--gtest_filter={}.{}", info.test_suite_name(), info.name())});
  EXPECT_THAT(outcome.out, testing::HasSubstr("[  PASSED  ] 1 test.")) << outcome.out << outcome.err;
}

std::string shell(const std::string& command) {
  const Outcome outcome = Process({"-ec", command}, "sh").wait();
  if (outcome.code != 0) throw std::runtime_error(command + ": " + outcome.err);
  return outcome.out;
}

FarHost::FarHost() { lay_cable(fmt::format("ip address add {}/24 dev near", kNearIp)); }

FarHost::FarHost(int number) : ip(fmt::format("192.0.2.{}", 10 + number)), port_(fmt::format("port{}", number)) {
  lay_cable("ip link set " + port_ + " master near");
}

void FarHost::make_switch() {
  // UCX takes interfaces' names from here, which would still list the real host's.
  shell("mount -t tmpfs none /sys/class/net; for name in lo near far; do ln -s /nowhere /sys/class/net/$name; done");
  shell(
      fmt::format("ip link add name near address 02:00:00:00:00:01 type bridge mcast_snooping 0; ip address add {}/24 "
                  "dev near; ip link set near up",
                  kNearIp));
}

void FarHost::set_plugged(bool is_plugged) const {
  shell("ip link set " + port_ + (is_plugged ? " master near" : " nomaster"));
}

void FarHost::lay_cable(const std::string& near_setting) const {
  std::ignore = holder_.logged("ready ");
  shell(fmt::format(R"(
      ip link add name {2} type veth peer name far netns {0}
      {3}
      ip link set {2} up
      nsenter --target {0} --net sh -ec 'ip address add {1}/24 dev far; ip link set far up; ip link set lo up')",
                    holder_.id(), ip, port_, near_setting));
  // Frames are dropped until the kernel has noticed the carrier at both ends.
  const std::string links =
      fmt::format("ip link show {}; nsenter --target {} --net ip link show far", port_, holder_.id());
  EXPECT_TRUE(eventually([&] { return shell("{ " + links + "; } | grep -c 'state UP' || true") == "2\n"; }));
}

Process FarHost::start(Words arguments, const std::string& program) const {
  arguments.insert(arguments.begin(), {"--target", std::to_string(holder_.id()), "--net", program});
  return Process(arguments, "nsenter");
}

}  // namespace depthwall::test
