#include "tools/cli/flags/shared_flags.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <regex>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/thread_pool.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "feeds/traits.hpp"
#include "node/capture/replay_pace.hpp"
#include "proto/control.pb.h"
#include "tools/cli/commands.hpp"

namespace depthwall::cli {

void BackendFlags::add_to(Flags& flags) {
  flags.add("--backend", backend, "auto|gpu|cpu", "auto takes a GPU when there is one");
  flags.add("--gpu", gpu, "INDEX|UUID", "Which GPU; the first by default");
}

void BackendFlags::add_threads_to(Flags& flags, u32 most_by_default) {
  threads = std::min(usable_cores(), most_by_default);
  flags.add("--threads", threads, 1, ThreadPool::kThreadsMax,
            fmt::format("That build a venue's books on the CPU; one for each core, up to {}", most_by_default));
}

Backend BackendFlags::choose() const {
  Backend chosen = choose_backend(backend, gpu);
  chosen.threads = threads;
  if (backend == "auto") log_info("backend: {}", chosen.describe());
  return chosen;
}

void CaptureFlags::add_to(Flags& flags) {
  flags.add("--date", date, "YYYY-MM-DD", "A file's trading date, if its content does not say; else from its name");
  flags.add("--address", address, "ADDR", "In a capture of several venues, an address of the one to read");
}

CaptureChoice CaptureFlags::choice() const {
  return {date.empty() ? kNoDate : parse_date(date, "--date"),
          address.empty() ? std::nullopt : std::optional(Address::parse(address, "--address"))};
}

void CaptureFlags::require_unused() const {
  if (!date.empty() || !address.empty()) throw UsageError("{} needs a file", date.empty() ? "--address" : "--date");
}

void MarketFlag::add_to(Flags& flags) {
  flags.add("--market", market, "nasdaq|bx|psx", "Whose ITCH it is; by default from the venue's or the file's name");
}

void MarketFlag::apply(EngineConfig& config, const std::string& venue, const std::string& file) const {
  if (!market.empty()) require_one_of("--market", market, {"nasdaq", "bx", "psx"});
  const std::string names =
      in_capitals(market.empty() ? venue + " " + std::filesystem::path(file).filename().string() : market);
  const auto has_word = [&](const std::string& words) {
    return std::regex_search(names, std::regex("(^|[^A-Z])(" + words + ")($|[^A-Z])"));
  };
  config.market = has_word("BX|XBOS") ? 'B' : has_word("PSX|XPSX") ? 'X' : 'Q';
}

void LoopFlags::add_to(Flags& flags) {
  flags.add("--loop", loop, every_form ? "FORM" : "persistent|graph", "How the engine stays on the GPU");
  flags.add("--multiprocessors", multiprocessors, 0, 4096, "Confine each engine to a partition of this many");
  flags.add("--idle-sleep-us", idle_sleep_us, 0, 1000, "The GPU's sleep between looks at an empty ring");
}

void LoopFlags::apply(book::GpuSettings& settings) const {
  const std::vector<std::string> forms(book::kLoopNames.begin(),
                                       every_form ? book::kLoopNames.end() : &book::kLoopNames[2]);
  require_one_of("--loop", loop, forms);
  settings.loop = static_cast<book::Loop>(std::ranges::find(forms, loop) - forms.begin());
  settings.multiprocessors = multiprocessors;
  settings.idle_sleep_ns = idle_sleep_us * 1000;
}

void MetricsFlags::add_to(Flags& flags) {
  flags.add("--metrics", metrics, "ADDR", "Serves /metrics, /healthz and /readyz; port 0 lets the system choose");
}

std::unique_ptr<MetricsServer> MetricsFlags::serve(const Metrics& series, const MetricsServer::Guests& guests) const {
  auto server = std::make_unique<MetricsServer>(Address::parse(metrics, "--metrics", true), series, guests);
  log_info("metrics on {}", server->address().text());
  return server;
}

void LineFlags::add_to(Flags& flags) {
  flags.add("--line-a", line_a, "ADDR",
            "A multicast group or a unicast address. For several channels, repeat it or write HOST:FIRST-LAST");
  flags.add("--line-b", line_b, "ADDR", "A second line with the same messages");
  flags.add("--interface", interface, "IP", "The address of the network interface for multicast");
  flags.add("--interface-b", interface_b, "IP", "Line B's, if it has another");
}

u32 LineFlags::line_count() const { return Address::parse_list(line_b, "--line-b").empty() ? 1 : 2; }

std::vector<Address> LineFlags::lines() const {
  std::vector<Address> addresses = Address::parse_list(line_a, "--line-a");
  const std::vector<Address> second = Address::parse_list(line_b, "--line-b");
  if (addresses.empty() && !second.empty()) throw UsageError("--line-b needs --line-a; give a single line as --line-a");
  if (second.empty() && !interface_b.empty()) throw UsageError("--interface-b needs --line-b");
  if (addresses.size() > kChannelsMax)
    throw UsageError("--line-a has {} addresses; a venue can have {}", addresses.size(), kChannelsMax);
  if (!second.empty() && second.size() != addresses.size()) {
    throw UsageError("--line-a has {} addresses and --line-b has {}; give each channel on both, in the same order",
                     addresses.size(), second.size());
  }
  addresses.insert(addresses.end(), second.begin(), second.end());
  return addresses;
}

void LineFlags::require_fit(Feed feed) const {
  if (const u32 most = traits_of(feed).channels_max; has_channels(feed) && addresses() > most)
    throw UsageError("--line-a has {} addresses; {} can have {}", addresses(), name_of(feed), most);
  if (has_channels(feed) || addresses() <= 1) return;
  throw UsageError("--line-a has {} addresses, but {} has one channel; give one", addresses(), name_of(feed));
}

void add_core_flag(Flags& flags, std::optional<u32>& core) {
  flags.add("--core", core, 0, CPU_SETSIZE - 1,
            "Poll on this core alone, never sleeping, with memory from its NUMA node");
}

void add_table_flags(Flags& flags, EngineConfig& config) {
  flags.add("--max-orders", config.orders_max, 1, EngineConfig::kOrdersLimit, "Live orders to make room for");
  flags.add("--max-levels", config.levels_max, 1, EngineConfig::kLevelsLimit, "Price levels to make room for");
}

void add_rotation_flag(Flags& flags, RecorderConfig& config) {
  flags.add("--rotate-mb", config.file_megabytes, 1, 1U << 30, "A recording goes on in a new file at this size");
}

std::optional<Feed> parse_optional_feed(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(parse_file_feed(text));
}

double parse_speed(const std::string& text) {
  if (text == "max") return kFlatOut;
  double speed = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, speed).ptr == end && speed > 0 && speed <= 1e9) return speed;
  throw UsageError("--speed '{}' is not valid; give a number above 0, or max", printable(text));
}

void require_one_of(const std::string& setting, const std::string& value, const std::vector<std::string>& choices) {
  if (std::ranges::find(choices, value) != choices.end()) return;
  throw UsageError("{} '{}' is unknown; use one of {}", setting, printable(value), fmt::join(choices, ", "));
}

void require_writable(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw Failure("cannot write {}: it is a directory", path);
  const fs::path target = fs::exists(path, ignored) ? fs::path(path) : fs::absolute(path).parent_path();
  if (access(target.c_str(), W_OK) != 0) throw Failure("cannot write {}: {}", path, errno_text());
}

bool is_live_or_closed(std::string_view state) {
  return state == name_of(State::kLive) || state == name_of(State::kClosed);
}

std::vector<std::string> suspicions_in(const control::Status& status) {
  std::vector<std::string> suspicions;
  for (const control::Venue& venue : status.venues()) {
    if (is_live_or_closed(venue.state())) continue;
    suspicions.push_back(fmt::format("{} is {} at sequence {}, with {} messages lost", printable(venue.venue()),
                                     printable(venue.state()), venue.sequence(), venue.messages_lost()));
  }
  for (const std::string& source : status.unreached())
    suspicions.push_back("nothing has come from " + printable(source));
  return suspicions;
}

void warn_of_unused_sources(const control::Status& status) {
  for (const control::Venue& venue : status.venues()) {
    const std::string name = printable(venue.venue());
    if (!venue.left_out().empty()) log_warning("{} is left out: {}", name, printable(venue.left_out()));
    for (const std::string& why : venue.not_standbys()) log_warning("no standby for {}: {}", name, printable(why));
  }
}

int report_suspicions(const std::vector<std::string>& suspicions) {
  std::fflush(stdout);
  if (std::ferror(stdout) != 0) throw Failure("cannot write the results: {}", errno_text());
  for (const std::string& suspicion : suspicions) log_suspicion(suspicion);
  return suspicions.empty() ? kDone : kSuspect;
}

}  // namespace depthwall::cli
