#include "aggregator/aggregator.hpp"
#include "common/core/error.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/shared_flags.hpp"

namespace depthwall::cli {

int run_aggregator(const Arguments& arguments) {
  std::vector<std::string> from;
  ListenFlags listen;
  MetricsFlags metrics_flags;
  BackendFlags backend_flags;
  Flags flags("aggregator", "Merges nodes into one market and serves it, until it is signalled. It works on the CPU.");
  flags.add("--from", from, "ADDR", "A node's or aggregator's --listen address; may repeat");
  listen.add_to(flags);
  metrics_flags.add_to(flags);
  flags.add("--backend", backend_flags.backend, "auto|cpu", "Accepted so that one set of flags suits every service");
  flags.accept_config();
  if (!flags.parse(arguments)) return kDone;
  if (from.empty()) throw UsageError("--from is missing; give each node's --listen address");
  require_one_of("--backend", backend_flags.backend, {"auto", "cpu"});
  const std::vector<Address> sources = parse_sources(from);

  catch_stop_signals();
  Metrics metrics;
  Server server(listen.address(), listen.ucx_port, metrics);
  Aggregator aggregator(server.publisher(), metrics);
  for (const Address& source : sources) {
    if (source.text() == server.address().text())
      throw UsageError("--from {} is this aggregator's own --listen", source.text());
    aggregator.subscribe(connect_uplink(source));
  }
  const std::unique_ptr<MetricsServer> exporter = metrics_flags.serve(metrics);
  log_info("listening on {}", server.address().text());
  run_until_stopped([&](Nanos now) {
    exporter->report(aggregator.is_ready(), now);
    return aggregator.step(now) + server.step(aggregator, now);
  });
  return kDone;
}

}  // namespace depthwall::cli
