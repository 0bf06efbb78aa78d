// Settings and reports that several commands have in common.
#pragma once

#include "common/service/flags.hpp"
#include "common/service/metrics_server.hpp"
#include "kernels/book/engine.hpp"
#include "node/archive/recorder_config.hpp"
#include "node/capture/open_capture.hpp"

namespace depthwall::control {
class Status;
}

namespace depthwall::cli {

struct BackendFlags {
  static constexpr u32 kThreadsForFiles = 16;
  static constexpr u32 kThreadsForFeeds = 4;  // A service shares its host.

  std::string backend = "auto";
  std::string gpu;
  u32 threads = 1;

  void add_to(Flags& flags);
  void add_threads_to(Flags& flags, u32 most_by_default);

  // Logs the choice.
  [[nodiscard]] Backend choose() const;
};

// How to read a file.
struct CaptureFlags {
  std::string date;
  std::string address;

  void add_to(Flags& flags);
  [[nodiscard]] CaptureChoice choice() const;
  void require_unused() const;  // Where there is no file.
};

// Sets whose operational halts count, from --market or else from the name of the venue or of its file.
struct MarketFlag {
  std::string market;

  void add_to(Flags& flags);
  void apply(EngineConfig& config, const std::string& venue, const std::string& file) const;
};

struct LoopFlags {
  bool every_form = false;  // Also those that are there only to be measured.
  std::string loop = "persistent";
  u32 multiprocessors = 0;
  u32 idle_sleep_us = 0;

  void add_to(Flags& flags);
  void apply(book::GpuSettings& settings) const;
};

struct MetricsFlags {
  std::string metrics = "127.0.0.1:0";

  void add_to(Flags& flags);
  [[nodiscard]] std::unique_ptr<MetricsServer> serve(const Metrics& series,
                                                     const MetricsServer::Guests& guests = {}) const;
};

struct LineFlags {
  std::vector<std::string> line_a;
  std::vector<std::string> line_b;
  std::string interface = "127.0.0.1";
  std::string interface_b;

  void add_to(Flags& flags);

  // Line A's addresses, then as many of line B's if there is one.
  [[nodiscard]] std::vector<Address> lines() const;
  [[nodiscard]] u32 line_count() const;
  [[nodiscard]] u32 addresses() const { return lines().size() / line_count(); }  // For each line.

  // Refuses several addresses for a feed that has one sequence.
  void require_fit(Feed feed) const;
  [[nodiscard]] Address via() const { return Address::parse_host(interface, "--interface"); }
  [[nodiscard]] Address via_b() const {
    return interface_b.empty() ? via() : Address::parse_host(interface_b, "--interface-b");
  }
};

void add_rotation_flag(Flags& flags, RecorderConfig& config);

void add_core_flag(Flags& flags, std::optional<u32>& core);
void add_table_flags(Flags& flags, EngineConfig& config);

inline constexpr const char* kFeedChoices = "itch|iex-deep|iex-deep-plus|pitch|pillar|dbn";
inline constexpr const char* kLineFeedChoices = "itch|iex-deep|iex-deep-plus|pitch|pillar";
std::optional<Feed> parse_optional_feed(const std::string& text);
double parse_speed(const std::string& text);
void require_one_of(const std::string& setting, const std::string& value, const std::vector<std::string>& choices);

// Fails now, instead of after a long run.
void require_writable(const std::string& path);

// Takes the name of a state, as a control reply gives it.
bool is_live_or_closed(std::string_view state);

std::vector<std::string> suspicions_in(const control::Status& status);

// Logs why an aggregator leaves a venue out of its books, or cannot use a source as a standby.
void warn_of_unused_sources(const control::Status& status);

// Prints each reason to suspect the books on standard error, and returns the exit code that they call for.
int report_suspicions(const std::vector<std::string>& suspicions);

}  // namespace depthwall::cli
