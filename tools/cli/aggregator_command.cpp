#include "aggregator/aggregator_service.hpp"
#include "common/base/affinity.hpp"
#include "common/base/error.hpp"
#include "common/service/connection_limits.hpp"
#include "common/service/log.hpp"
#include "common/service/process_meters.hpp"
#include "common/service/run_loop.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/cli/followed_sources.hpp"

namespace depthwall::cli {

int run_aggregator(const Arguments& arguments) {
  SourceFlags source_flags;
  ListenFlags listen;
  KeyFlags keys;
  LinkMemoryFlag link_memory;
  MetricsFlags metrics_flags;
  BackendFlags backend_flags;
  std::optional<u32> core;
  Flags flags("aggregator",
              "Merges nodes into one market and serves it, until it is signalled. It takes a GPU only with --backend "
              "gpu, --gpu or --link-memory device.");
  source_flags.add_to(flags);
  listen.add_to(flags);
  keys.add_to(flags);
  link_memory.add_to(flags);
  metrics_flags.add_to(flags);
  backend_flags.add_to(flags);
  add_core_flag(flags, core);
  flags.accept_config();
  if (!flags.parse(arguments)) return kDone;
  if (source_flags.from.empty()) throw UsageError("--from is missing; give each node's --listen address");
  if (core) log_info("polling on core {}, of NUMA node {}", *core, set_core_aside(*core));
  FollowedSources sources(source_flags, keys, flags.invocation(), listen.address());
  const Access access = listen.access.access(listen.address(), keys);

  require_room_for_connections();
  catch_stop_signals();
  // Two processes take turns on a GPU, so one that it was not told to use is left to the nodes.
  if (backend_flags.backend == "auto" && backend_flags.gpu.empty() && link_memory.setting != "device")
    backend_flags = {"cpu"};
  const Backend backend = backend_flags.choose();
  const LinkMemory memory = link_memory.choose(backend, listen.access.must_encrypt(keys));
  Metrics metrics;
  add_process_meters(metrics, "aggregator", backend);
  AggregatorService service(backend, listen.address(), listen.ucx_port, metrics, {access, memory});
  sources.start(service.market(), memory);
  const std::unique_ptr<MetricsServer> exporter = metrics_flags.serve(metrics);
  log_info("listening on {}", service.address().text());
  take_set_aside_core();
  run_until_stopped([&](Nanos now) {
    exporter->report(service.market().is_ready(), now);
    sources.step(now);
    return service.step(now) + (core ? 1 : 0);
  });
  return kDone;
}

}  // namespace depthwall::cli
