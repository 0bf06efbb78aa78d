#include "tools/cli/flags/repair_flags.hpp"

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "feeds/traits.hpp"

namespace depthwall::cli {
namespace {

std::vector<Address> servers_in(const std::vector<std::string>& texts, std::string_view setting, bool allow_any_port) {
  std::vector<Address> servers = Address::parse_list(texts, setting, allow_any_port);
  for (const Address& server : servers) {
    if (server.is_multicast())
      throw UsageError("{} {} is a multicast group; give a server's address", setting, server.text());
  }
  if (servers.size() > kChannelsMax) throw UsageError("{} has more than {} addresses", setting, kChannelsMax);
  return servers;
}

std::optional<Address> only(const std::vector<Address>& servers, std::string_view setting) {
  if (servers.size() > 1) throw UsageError("{} has {} addresses; give one", setting, servers.size());
  return servers.empty() ? std::nullopt : std::optional(servers[0]);
}

RepairAddresses gap_fill(Feed feed, const std::vector<Address>& udp, const std::vector<Address>& tcp,
                         const std::vector<Address>& snap) {
  RepairAddresses given{.spins = snap};
  if (!has_channels(feed)) only(snap, "--snapshot");
  if (has_channels(feed) && udp.size() > 1) {
    given.channel_udp = udp;
  } else {
    given.udp = only(udp, "--rerequest");
  }
  if (has_channels(feed) && tcp.size() > 1) {
    given.channel_tcp = tcp;
  } else {
    given.tcp = only(tcp, "--rerequest-tcp");
  }
  return given;
}

void check_for_spins(const RepairAddresses& given) {
  if (given.tcp && given.repair_lines.empty())
    throw UsageError("for pitch, --rerequest needs --repair-line: the units' gap groups");
  if (given.repair_lines.size() > kChannelsMax)
    throw UsageError("--repair-line has more than {} addresses", kChannelsMax);
}

void check_for_refreshes(const RepairAddresses& given, u32 addresses) {
  if (!given.spins.empty()) throw UsageError("pillar has no --snapshot; give --rerequest and --refresh-line");
  if (given.tcp && given.repair_lines.empty() && given.refresh_lines.empty()) {
    throw UsageError("for pillar, --rerequest needs --repair-line, --refresh-line or both");
  }
  for (const auto& [lines, flag] :
       {std::pair(&given.repair_lines, "--repair-line"), {&given.refresh_lines, "--refresh-line"}}) {
    if (lines->empty() || lines->size() == addresses) continue;
    throw UsageError("{} has {} addresses and --line-a has {}; give one for each channel, in the same order", flag,
                     lines->size(), addresses);
  }
}

}  // namespace

void RepairFlags::add_to(Flags& flags) {
  flags.add("--rerequest", rerequest, "ADDR",
            "The server for missing messages: UDP for itch and IEX, TCP for pitch and pillar. "
            "For iex-deep-plus, HOST:FIRST-LAST gives each channel's");
  flags.add("--rerequest-tcp", rerequest_tcp, "ADDR", "For IEX: gap fill over TCP; by default at --rerequest");
  flags.add("--snapshot", snapshot, "ADDR",
            "For itch, the GLIMPSE server; for pitch, each unit's spin server, from unit 1; for IEX, the SNAP server, "
            "or each channel's");
  flags.add("--repair-line", repair_line, "ADDR",
            "For pitch and pillar: where requested messages arrive; a list, as --line-a");
  flags.add("--refresh-line", refresh_line, "ADDR", "For pillar: where each channel's refreshes arrive");
  flags.add("--credentials", credentials, "F",
            "The login for itch's, pitch's and IEX's servers; by default DEPTHWALL_SNAPSHOT_USER, _PASSWORD and "
            "_SESSION, or for IEX _TOKEN");
}

std::string_view RepairFlags::any_given() const {
  if (!rerequest.empty() || !rerequest_tcp.empty()) return "--rerequest";
  if (has_snapshot()) return "--snapshot";
  if (!repair_line.empty()) return "--repair-line";
  return refresh_line.empty() ? "" : "--refresh-line";
}

RepairAddresses RepairFlags::parse(Feed feed, u32 addresses, bool allow_any_port) const {
  const std::vector<Address> udp = servers_in({rerequest}, "--rerequest", allow_any_port);
  const std::vector<Address> tcp = servers_in({rerequest_tcp}, "--rerequest-tcp", allow_any_port);
  RepairAddresses given{.spins = servers_in(snapshot, "--snapshot", allow_any_port),
                        .repair_lines = Address::parse_list(repair_line, "--repair-line"),
                        .refresh_lines = Address::parse_list(refresh_line, "--refresh-line")};
  using enum SnapshotService;
  const SnapshotService service = traits_of(feed).snapshots;
  if (!tcp.empty() && service != kGapFill) {
    throw UsageError("--rerequest-tcp is IEX's; for {}, give {}", name_of(feed),
                     service == kGlimpse ? "--snapshot" : "--rerequest");
  }
  if (service != kRefresh && !given.refresh_lines.empty()) throw UsageError("--refresh-line is for pillar");
  if (names_sessions(feed) && !given.repair_lines.empty()) throw UsageError("--repair-line is for pitch and pillar");
  if (service == kGapFill) return gap_fill(feed, udp, tcp.empty() ? udp : tcp, given.spins);
  const std::optional<Address> requests = only(udp, "--rerequest");
  if (service == kGlimpse) return {requests, only(given.spins, "--snapshot")};
  given.tcp = requests;
  if (!requests && (!given.repair_lines.empty() || !given.refresh_lines.empty())) {
    throw UsageError("{} needs --rerequest", given.repair_lines.empty() ? "--refresh-line" : "--repair-line");
  }
  service == kSpin ? check_for_spins(given) : check_for_refreshes(given, addresses);
  return given;
}

}  // namespace depthwall::cli
