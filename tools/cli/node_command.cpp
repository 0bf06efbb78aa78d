#include <deque>
#include <set>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"
#include "node/capture/open_capture.hpp"
#include "node/node.hpp"
#include "node/udp_source.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/shared_flags.hpp"

namespace depthwall::cli {
namespace {

struct VenueSettings {
  std::string name;
  std::string feed;
  LineFlags lines;
  std::string file;
  std::string speed = "1";
  RecorderConfig recording;
  EngineConfig engine;

  void add_to(Flags& flags) {
    flags.add("--venue", name, "NAME", "The venue's name, such as XNAS");
    flags.add("--feed", feed, "itch|iex-deep", "For a file, found from its content by default");
    lines.add_to(flags);
    flags.add("--file", file, "F", "A capture to replay in place of lines; - is standard input");
    flags.add("--speed", speed, "X|max", "A file's pace, as a multiple of real time");
    flags.add("--record", recording.path, "F.pcap", "Also save the lines' packets");
    add_rotation_flag(flags, recording);
    flags.add("--depth", engine.depth, 1, kDepthMax, "Levels published on each side");
    add_table_flags(flags, engine);
  }

  void check() const {
    if (name.empty()) throw UsageError("--venue is missing; give the venue's name, such as XNAS");
    if (!is_venue_name(name)) {
      throw UsageError("--venue '{}' is not valid; use 1 to 16 letters, digits, '-', '_' or '.'", printable(name));
    }
    if (lines.lines().empty() == file.empty()) throw UsageError("{} needs either --line-a ADDR or --file F", name);
    if (!parse_optional_feed(feed) && file.empty())
      throw UsageError("--feed is missing; a line needs itch or iex-deep");
    if (!recording.path.empty() && !file.empty()) throw UsageError("--record saves lines, and {} reads a file", name);
    parse_speed(speed);
  }

  [[nodiscard]] std::unique_ptr<PacketSource> open(Metrics& metrics) const {
    if (!file.empty()) return open_capture(file, parse_optional_feed(feed), parse_speed(speed));
    return open_lines({name, parse_feed(feed), lines.lines(), lines.via(), recording}, metrics);
  }
};

}  // namespace

int run_node(const Arguments& arguments) {
  VenueSettings common;
  std::deque<VenueSettings> venues;
  ListenFlags listen;
  MetricsFlags metrics_flags;
  BackendFlags backend_flags;
  LoopFlags loop_flags;
  Flags flags("node", "Builds an exchange's books from its feed and serves them, until it is signalled.");
  common.add_to(flags);
  listen.add_to(flags);
  metrics_flags.add_to(flags);
  backend_flags.add_to(flags);
  loop_flags.add_to(flags);
  flags.accept_config();
  flags.accept_tables("venues", [&](Flags& table) { venues.emplace_back(common).add_to(table); });
  if (!flags.parse(arguments)) return kDone;
  if (venues.empty()) venues.push_back(common);
  std::set<std::string> recordings;
  for (VenueSettings& venue : venues) {
    venue.check();
    const std::string& path = venue.recording.path;
    if (!path.empty() && !recordings.insert(path).second) throw UsageError("give each venue a --record of its own");
    loop_flags.apply(venue.engine.gpu);
  }
  const Address address = listen.address();

  expect_resident_kernels(venues.size() + 1);
  catch_stop_signals();
  const Backend backend = backend_flags.choose();
  Metrics metrics;
  Node node(backend, address, listen.ucx_port, metrics);
  for (VenueSettings& venue : venues) {
    if (venues.size() > 1 && loop_flags.multiprocessors == 0) share_gpu(venue.engine, backend, venues.size());
    node.add_venue(venue.name, venue.open(metrics), venue.engine);
  }
  const std::unique_ptr<MetricsServer> exporter = metrics_flags.serve(metrics);
  log_info("listening on {}", node.address().text());
  run_until_stopped([&](Nanos now) {
    if (!node.is_stalled(now)) exporter->report(node.is_ready(), now);
    return node.step(now);
  });
  return kDone;
}

}  // namespace depthwall::cli
