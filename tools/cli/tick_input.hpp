// The capture that `ticks` and `sweep` read, and the flags that choose it.
#pragma once

#include "kernels/research/ticks/tick_driver.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/research/tick_listener.hpp"

namespace depthwall::cli {

struct TickInput {
  std::string file;
  std::string feed;
  CaptureFlags capture;
  MarketFlag market;
  ticks::TickConfig ticks;
  BackendFlags backend;
  EngineConfig engine;

  void add_to(Flags& flags);

  // Fails now if the file is not named, or if writing to `output` would fail or destroy it.
  void require_output(const std::string& output) const;

  // The listener can have messages passed over only if the engine's config has an `until`.
  void read(const Backend& chosen, research::TickListener& listener) const;
};

}  // namespace depthwall::cli
