// How a node receives one venue's lines, and repairs their gaps.
#pragma once

#include "node/receive/dpdk/dpdk_source.hpp"
#include "node/recover/recovery.hpp"
#include "tools/cli/flags/repair_flags.hpp"

namespace depthwall::cli {

struct NodeLineFlags {
  LineFlags lines;
  RecorderConfig recording;
  DpdkConfig dpdk;
  RepairFlags repairs;
  std::string request_credentials;
  std::string source_id;
  u32 product_id = 0;
  std::vector<std::string> channel_ids;
  double reorder_ms = -1;
  u32 reorder_packets = ReorderWindow{}.packets;
  u32 buffer_megabytes = ReorderWindow{}.buffer_bytes >> 20;
  std::optional<u32> requests_per_second;
  u32 patience_ms = RequestLimits{}.patience / kMillisecond;

  void add_to(Flags& flags);

  // For a venue that reads a file.
  void require_unused(const std::string& venue) const;

  // Also checks the other settings.
  [[nodiscard]] RecoveryConfig recovery(const std::string& venue, Feed feed) const;

  [[nodiscard]] std::unique_ptr<PacketSource> open(const std::string& venue, Feed feed, const ReorderWindow& window,
                                                   const Backend& backend, Metrics& metrics) const;

 private:
  void check_recording() const;
  void check_dpdk(Feed feed) const;
  void add_logins(Feed feed, RecoveryConfig& config) const;
  [[nodiscard]] RequestIds request_ids(Feed feed) const;
};

}  // namespace depthwall::cli
