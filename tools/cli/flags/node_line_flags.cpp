#include "tools/cli/flags/node_line_flags.hpp"

#include <charconv>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "node/archive/archived_lines.hpp"
#include "node/receive/udp_source.hpp"
#include "node/recover/dial.hpp"
#include "tools/cli/flags/output_name.hpp"

namespace depthwall::cli {
namespace {

// Waiting for the other line delays a repair, but costs nothing when there is none.
constexpr Nanos kReorderWaitWithRequests = 2 * kMillisecond;

}  // namespace

void NodeLineFlags::add_to(Flags& flags) {
  lines.add_to(flags);
  repairs.add_to(flags);
  flags.add("--rerequest-credentials", request_credentials, "F",
            "For pitch: the gap request proxy's login, if it has its own");
  flags.add("--source-id", source_id, "ID", "For pillar: who asks the request server; each node needs its own");
  flags.add("--product-id", product_id, 0, 255, "For pillar: the feed's number, such as 11 for NYSE");
  flags.add("--channel-id", channel_ids, "N",
            "For pillar: each channel's number, in the order of --line-a; by default from 1");
  flags.add("--reorder-ms", reorder_ms, 0, 60'000, "How long a gap waits for the lines; 50, or 2 with --rerequest");
  flags.add("--reorder-packets", reorder_packets, 1, 10'000'000, "How many packets may pass a gap meanwhile");
  flags.add("--buffer-mb", buffer_megabytes, 1, 1U << 20, "The most memory for packets that wait for a repair");
  flags.add("--rerequest-rate", requests_per_second, 1, 1'000'000,
            "The most requests a second; 1000, or for pitch and pillar 20 after a burst of 300");
  flags.add("--rerequest-wait-ms", patience_ms, 1, 600'000, "How long a gap's requests may go unanswered");
  flags.add("--dpdk-port", dpdk.ports, "DEVICE", "Receive with DPDK, on one port or one for each line");
  flags.add("--vlan", dpdk.vlan, 0, 4094, "With DPDK: take only this VLAN's frames, and tag IGMP with it");
  flags.add("--vlan-b", dpdk.vlan_b, 0, 4094, "The second port's, if it has another");
  flags.add("--dpdk-gpu-memory", dpdk.gpu_memory, "With DPDK: have a GPUDirect NIC put messages in GPU memory");
  flags.add("--record", recording.path, "FOLDER/|F.pcap",
            "Save all that the books are built from, and reload it on a restart");
  add_rotation_flag(flags, recording);
  flags.add("--record-compress", recording.compresses, "Write the recording as zstd");
  flags.add("--keep-days", recording.keep_days, 0, 100'000,
            "Delete the venue's recordings in the folder at this age; by default never");
  flags.add("--keep-gb", recording.keep_gigabytes, 0, 1e9,
            "Delete the oldest of them beyond this size; by default none");
  flags.add("--no-reload", recording.skips_reload, "Start from the lines alone, whatever has been recorded today");
}

void NodeLineFlags::require_unused(const std::string& venue) const {
  const auto refuse = [&](bool is_given, std::string_view flag) {
    if (is_given) throw UsageError("{} is for lines, and {} reads a file", flag, venue);
  };
  if (!recording.path.empty()) throw UsageError("--record saves lines, and {} reads a file", venue);
  refuse(!repairs.any_given().empty(), repairs.any_given());
  refuse(!dpdk.ports.empty(), "--dpdk-port");
}

void NodeLineFlags::check_recording() const {
  if (!recording.is_folder()) require_format("--record", recording.path, {".pcap"});
  if ((recording.keep_days != 0 || recording.keep_gigabytes != 0) && !recording.is_folder())
    throw UsageError("--keep-days and --keep-gb need --record FOLDER/");
  if (recording.compresses && recording.path.empty()) throw UsageError("--record-compress needs --record");
}

void NodeLineFlags::check_dpdk(Feed feed) const {
  if (dpdk.gpu_memory && !names_sessions(feed))
    throw UsageError("--dpdk-gpu-memory does not work with {}", name_of(feed));
  if (dpdk.ports.size() > lines.line_count()) throw UsageError("give one --dpdk-port, or one for each line");
  if (dpdk.ports.empty() && dpdk.gpu_memory) throw UsageError("--dpdk-gpu-memory needs --dpdk-port");
  if (dpdk.ports.empty() && dpdk.vlan != 0) {
    throw UsageError("--vlan needs --dpdk-port; with sockets, give the VLAN interface's address as --interface");
  }
  if (dpdk.ports.size() < 2 && dpdk.vlan_b) throw UsageError("--vlan-b needs a --dpdk-port for each line");
  if (dpdk.ports.size() == 1 && !lines.interface_b.empty())
    throw UsageError("--interface-b needs a --dpdk-port for each line");
  if (dpdk.gpu_memory && !recording.path.empty()) throw UsageError("--record cannot read --dpdk-gpu-memory; drop one");
}

void NodeLineFlags::add_logins(Feed feed, RecoveryConfig& config) const {
  const bool has_proxy = traits_of(feed).snapshots == SnapshotService::kSpin && !repairs.rerequest.empty();
  if (!has_proxy && !request_credentials.empty())
    throw UsageError("--rerequest-credentials needs --feed pitch and --rerequest");
  const bool needs_login = repairs.has_snapshot() || (has_proxy && request_credentials.empty());
  if (!needs_login && !repairs.credentials.empty()) throw UsageError("--credentials needs --snapshot");
  if (needs_login) config.credentials = read_credentials(repairs.credentials, feed);
  config.request_credentials =
      request_credentials.empty() ? config.credentials : read_credentials(request_credentials, feed);
  if (needs_login && config.credentials.user.empty() && config.credentials.token.empty()) {
    log_warning("{}: {} has no login; give --credentials, or set DEPTHWALL_SNAPSHOT_{}", config.venue,
                repairs.has_snapshot() ? "--snapshot" : "--rerequest",
                traits_of(feed).snapshots == SnapshotService::kGapFill ? "TOKEN" : "USER");
  }
}

RequestIds NodeLineFlags::request_ids(Feed feed) const {
  if (traits_of(feed).snapshots != SnapshotService::kRefresh || repairs.rerequest.empty()) {
    if (source_id.empty() && product_id == 0 && channel_ids.empty()) return {};
    throw UsageError("--source-id, --product-id and --channel-id need --feed pillar and --rerequest");
  }
  if (source_id.empty() || !fits_login(source_id, RequestIds::kSourceLetters)) {
    throw UsageError("for pillar, --rerequest needs --source-id: the 1 to {} ASCII characters that NYSE gave you",
                     RequestIds::kSourceLetters);
  }
  if (product_id == 0) throw UsageError("for pillar, --rerequest needs --product-id, such as 11 for NYSE");
  RequestIds ids{source_id, static_cast<u8>(product_id)};
  for (const std::string& text : channel_ids) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), ids.channels.emplace_back());
    if (error != std::errc{} || end != text.data() + text.size()) {
      throw UsageError("--channel-id '{}' is not a whole number from 0 to 255", printable(text));
    }
  }
  if (!ids.channels.empty() && ids.channels.size() != lines.addresses()) {
    throw UsageError("give a --channel-id for each of --line-a's {} addresses, or none", lines.addresses());
  }
  return ids;
}

RecoveryConfig NodeLineFlags::recovery(const std::string& venue, Feed feed) const {
  lines.require_fit(feed);
  check_recording();
  check_dpdk(feed);
  const RepairAddresses servers = repairs.parse(feed, lines.addresses(), false);
  RecoveryConfig config{.venue = venue,
                        .window = {.packets = reorder_packets, .buffer_bytes = std::size_t{buffer_megabytes} << 20},
                        .requests = requests_per_second ? RequestLimits{*requests_per_second} : request_limits_of(feed),
                        .ids = request_ids(feed)};
  config.requests.patience = patience_ms * kMillisecond;
  add_logins(feed, config);
  if (servers.udp) config.rerequest = dial_udp(*servers.udp);
  if (servers.tcp) (names_sessions(feed) ? config.snapshot_server : config.rerequest) = dial_tcp(*servers.tcp);
  for (const Address& server : servers.channel_udp) config.channel_requests.push_back(dial_udp(server));
  for (const Address& server : servers.channel_tcp) config.channel_snapshot_servers.push_back(dial_tcp(server));
  for (const Address& server : servers.spins)
    (names_sessions(feed) ? config.snap_servers : config.channel_snapshot_servers).push_back(dial_tcp(server));
  for (const Address& line : servers.refresh_lines)
    config.channel_snapshot_servers.push_back(dial_line(line, lines.via()));
  for (const Address& line : servers.repair_lines) config.repair_lines.push_back(dial_line(line, lines.via()));
  if (servers.udp || !servers.channel_udp.empty() || !servers.repair_lines.empty())
    config.window.wait = kReorderWaitWithRequests;
  if (reorder_ms >= 0) config.window.wait = static_cast<Nanos>(reorder_ms * kMillisecond);
  return config;
}

std::unique_ptr<PacketSource> NodeLineFlags::open(const std::string& venue, Feed feed, const ReorderWindow& window,
                                                  const Backend& backend, Metrics& metrics) const {
  const LinesConfig config{venue, feed, lines.lines(), lines.via(), lines.via_b(), lines.addresses()};
  const auto open = [&](const LinesConfig& own) {
    return dpdk.ports.empty() ? open_lines(own, metrics) : open_dpdk_lines(own, dpdk, backend, metrics);
  };
  return recording.path.empty() ? open(config) : archive::open_archived_lines(config, open, recording, window, metrics);
}

}  // namespace depthwall::cli
