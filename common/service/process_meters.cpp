#include "common/service/process_meters.hpp"

#include <cmath>

#include "common/gpu/gpu_monitor.hpp"

namespace depthwall {
namespace {

void add_gpu_meters(Metrics& metrics, const Backend& backend) {
  const Labels labels{{"gpu", backend.is_gpu() ? backend.uuid : "none"}};
  Meter& power = metrics.real("gpu_power_watts", "What the whole GPU draws.", labels);
  Meter& used = metrics.real("gpu_memory_used_bytes", "The GPU's memory in use, with the driver's reserve.", labels);
  Meter& total = metrics.real("gpu_memory_total_bytes", "The GPU's memory.", labels);
  if (!backend.is_gpu()) return;
  metrics.sample_on_reading([&, monitor = GpuMonitor(backend), due_at = Nanos{0}]() mutable {
    if (steady_now() < due_at) return;
    due_at = steady_now() + kSecond;  // NVML holds up the loop's own calls to the driver.
    const GpuMonitor::Memory memory = monitor.memory().value_or(GpuMonitor::Memory{NAN, NAN});
    power.set_real(monitor.watts().value_or(NAN));
    used.set_real(memory.used_bytes);
    total.set_real(memory.total_bytes);
  });
}

}  // namespace

std::string_view version() { return DEPTHWALL_VERSION; }

void add_process_meters(Metrics& metrics, const std::string& role, const Backend& backend) {
  const Labels build{{"version", std::string(version())},
                     {"role", role},
                     {"backend", backend.is_gpu() ? "gpu" : "cpu"},
                     {"cuda", cuda_version()}};
  metrics.gauge("build_info", "Always 1; the labels describe the process.", build).set(1);
  metrics.span("start_timestamp_seconds", "When the process started.").set(unix_now());
  add_gpu_meters(metrics, backend);
}

}  // namespace depthwall
