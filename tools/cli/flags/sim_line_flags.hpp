// The settings of `sim` that apply only on the network: repair servers, sessions and faults.
#pragma once

#include "tools/cli/flags/repair_flags.hpp"
#include "tools/sim/exchange_server.hpp"

namespace depthwall::cli {

class SimLineFlags {
 public:
  void add_to(Flags& flags);

  [[nodiscard]] bool has_lines() const { return !lines_.lines().empty(); }

  // For a run to a file.
  void require_unused() const;

  // Until the exchange has finished, or a stop is requested.
  void serve(Feed feed, sim::ExchangeConfig exchange, u64 messages, bool changes_date) const;

 private:
  struct Values {
    u64 skipped = 0;
    u32 sessions = 1;
    u32 packet_messages = 0;
    double linger_seconds = -1;
    double loss = 0;
    u32 loss_burst = 1;
    double duplicate = 0;
    double reorder = 0;
    u32 delay_us = 0;
    u32 outage_ms = 0;
    u32 outage_every_ms = 10'000;
    double reply_loss = 0;
    u32 reply_delay_ms = 0;

    bool operator==(const Values&) const = default;
  };

  LineFlags lines_;
  RepairFlags repairs_;
  Values values_;
};

}  // namespace depthwall::cli
