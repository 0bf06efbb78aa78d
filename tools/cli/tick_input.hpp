// The capture that `ticks`, `sweep` and `export` read, and the flags that choose it.
#pragma once

#include <set>

#include "kernels/research/ticks/tick_driver.hpp"
#include "node/index/shortcut.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/cli/progress_bar.hpp"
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
  u32 threads_by_default = BackendFlags::kThreadsForFiles;

  void add_to(Flags& flags);
  void add_reading_flags(Flags& flags);  // All but the file.

  // Fails now if the file is not named, or if writing to `output` would fail or destroy it.
  void require_output(const std::string& output) const;

  // The listener can have messages passed over only if the engine's config has an `until`.
  void read(const Backend& chosen, research::TickListener& listener) const;

  // The same for a source that is open. Returns the symbols that it named.
  std::set<std::string> play(std::unique_ptr<PacketSource> source, const std::string& path, const std::string& venue,
                             const Backend& chosen, research::TickListener& listener, const ProgressReport& report,
                             const archive::Shortcut* shortcut = nullptr) const;
};

// Fails now if writing to `output` would fail, or destroy the capture.
void require_output(const std::string& output, const std::string& capture);

}  // namespace depthwall::cli
