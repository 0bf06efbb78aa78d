#include "tools/cli/node_line_flags.hpp"

#include "common/core/error.hpp"
#include "common/service/log.hpp"
#include "node/udp_source.hpp"

namespace depthwall::cli {
namespace {

// Waiting for the other line delays a repair, but costs nothing when there is none.
constexpr Nanos kReorderWaitWithRequests = 2 * kMillisecond;

}  // namespace

void NodeLineFlags::add_to(Flags& flags) {
  lines.add_to(flags);
  flags.add("--rerequest", rerequest, "ADDR", "The exchange's server for missing messages, over UDP");
  flags.add("--rerequest-tcp", rerequest_tcp, "ADDR", "For iex-deep: gap fill over TCP; by default at --rerequest");
  flags.add("--snapshot", snapshot, "ADDR", "For itch: the GLIMPSE server");
  flags.add("--credentials", credentials, "F",
            "GLIMPSE's login; by default DEPTHWALL_SNAPSHOT_USER and DEPTHWALL_SNAPSHOT_PASSWORD");
  flags.add("--reorder-ms", reorder_ms, 0, 60'000, "How long a gap waits for the lines; 50, or 2 with --rerequest");
  flags.add("--reorder-packets", reorder_packets, 1, 10'000'000, "How many packets may pass a gap meanwhile");
  flags.add("--buffer-mb", buffer_megabytes, 1, 1U << 20, "The most memory for packets that wait for a repair");
  flags.add("--rerequest-rate", requests_per_second, 1, 1'000'000, "The most requests a second");
  flags.add("--rerequest-wait-ms", patience_ms, 1, 600'000, "How long a gap's requests may go unanswered");
  flags.add("--dpdk-port", dpdk.ports, "DEVICE", "Receive with DPDK, on one port or one for each line");
  flags.add("--vlan", dpdk.vlan, 0, 4094, "With DPDK: take only this VLAN's frames, and tag IGMP with it");
  flags.add("--vlan-b", dpdk.vlan_b, 0, 4094, "The second port's, if it has another");
  flags.add("--dpdk-gpu-memory", dpdk.gpu_memory, "With DPDK: have a GPUDirect NIC put messages in GPU memory");
  flags.add("--record", recording.path, "F.pcap", "Also save the lines' packets");
  add_rotation_flag(flags, recording);
}

void NodeLineFlags::require_unused(const std::string& venue) const {
  const auto refuse = [&](bool is_given, std::string_view flag) {
    if (is_given) throw UsageError("{} is for lines, and {} reads a file", flag, venue);
  };
  if (!recording.path.empty()) throw UsageError("--record saves lines, and {} reads a file", venue);
  refuse(!rerequest.empty() || !rerequest_tcp.empty(), "--rerequest");
  refuse(!snapshot.empty(), "--snapshot");
  refuse(!dpdk.ports.empty(), "--dpdk-port");
}

RecoveryConfig NodeLineFlags::recovery(const std::string& venue, Feed feed) const {
  if (dpdk.ports.size() > lines.lines().size()) throw UsageError("give one --dpdk-port, or one for each line");
  if (dpdk.ports.empty() && dpdk.gpu_memory) throw UsageError("--dpdk-gpu-memory needs --dpdk-port");
  if (dpdk.ports.empty() && dpdk.vlan != 0) {
    throw UsageError("--vlan needs --dpdk-port; with sockets, give the VLAN interface's address as --interface");
  }
  if (dpdk.ports.size() < 2 && dpdk.vlan_b) throw UsageError("--vlan-b needs a --dpdk-port for each line");
  if (dpdk.ports.size() == 1 && !lines.interface_b.empty())
    throw UsageError("--interface-b needs a --dpdk-port for each line");
  if (snapshot.empty() && !credentials.empty()) throw UsageError("--credentials needs --snapshot");
  if (dpdk.gpu_memory && !recording.path.empty()) throw UsageError("--record cannot read --dpdk-gpu-memory; drop one");

  const RepairAddresses servers = parse_repair_addresses(feed, rerequest, rerequest_tcp, snapshot, false);
  RecoveryConfig config{.venue = venue,
                        .window = {.packets = reorder_packets, .buffer_bytes = std::size_t{buffer_megabytes} << 20},
                        .requests = {requests_per_second, patience_ms * kMillisecond}};
  if (servers.udp) {
    config.rerequest = dial_udp(*servers.udp);
    config.window.wait = kReorderWaitWithRequests;
  }
  if (servers.tcp) config.refill = dial_tcp(*servers.tcp);
  if (reorder_ms >= 0) config.window.wait = static_cast<Nanos>(reorder_ms * kMillisecond);
  if (!snapshot.empty()) config.credentials = read_credentials(credentials);
  if (!snapshot.empty() && config.credentials.user.empty()) {
    log_warning("{}: --snapshot has no login; give --credentials, or set DEPTHWALL_SNAPSHOT_USER", venue);
  }
  return config;
}

std::unique_ptr<PacketSource> NodeLineFlags::open(const std::string& venue, Feed feed, const Backend& backend,
                                                  Metrics& metrics) const {
  const LinesConfig config{venue, feed, lines.lines(), lines.via(), recording, lines.via_b()};
  return dpdk.ports.empty() ? open_lines(config, metrics) : open_dpdk_lines(config, dpdk, backend, metrics);
}

}  // namespace depthwall::cli
