// Where an exchange's repair services are. A node and the simulator take the same flags.
#pragma once

#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {

struct RepairAddresses {
  std::optional<Address> udp;
  std::optional<Address> tcp;  // GLIMPSE, IEX's gap fill, Cboe's gap request proxy or NYSE's request server.
  std::vector<Address> spins;  // Or IEX's SNAP servers.
  std::vector<Address> repair_lines;
  std::vector<Address> refresh_lines;
  std::vector<Address> channel_udp;  // These two are DEEP+'s gap fill, where each channel has its own.
  std::vector<Address> channel_tcp;

  [[nodiscard]] bool is_empty() const { return !udp && !tcp && spins.empty(); }
};

struct RepairFlags {
  std::string rerequest;
  std::string rerequest_tcp;
  std::vector<std::string> snapshot;
  std::vector<std::string> repair_line;
  std::vector<std::string> refresh_line;
  std::string credentials;

  void add_to(Flags& flags);

  // `addresses` is how many a line has. Port 0, which lets the system choose, suits only the simulator's servers.
  [[nodiscard]] RepairAddresses parse(Feed feed, u32 addresses, bool allow_any_port) const;

  [[nodiscard]] bool has_snapshot() const { return !Address::parse_list(snapshot, "--snapshot", true).empty(); }

  // The first that was given, or nothing.
  [[nodiscard]] std::string_view any_given() const;
};

}  // namespace depthwall::cli
