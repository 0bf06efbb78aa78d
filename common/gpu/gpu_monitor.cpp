#include "common/gpu/gpu_monitor.hpp"

#include <dlfcn.h>

#include <array>

namespace depthwall {
namespace {

constexpr int kCoreClock = 1;    // NVML_CLOCK_SM
constexpr int kMemoryClock = 2;  // NVML_CLOCK_MEM

}  // namespace

template <class... Arguments>
bool GpuMonitor::call(const char* name, Arguments... arguments) const {
  auto* function = library_ == nullptr ? nullptr : reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
  return function != nullptr && function(arguments...) == 0;
}

GpuMonitor::GpuMonitor(const Backend& backend) {
  if (backend.is_gpu()) library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByUUID", backend.uuid.c_str(), &device_)) library_ = nullptr;
}

std::optional<double> GpuMonitor::joules() const {
  unsigned long long millijoules = 0;
  if (!call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules)) return {};
  return static_cast<double>(millijoules) / 1000;
}

std::optional<double> GpuMonitor::core_mhz() const {
  unsigned mhz = 0;
  if (!call("nvmlDeviceGetClockInfo", device_, kCoreClock, &mhz)) return {};
  return mhz;
}

std::optional<double> GpuMonitor::memory_mhz() const {
  unsigned mhz = 0;
  if (!call("nvmlDeviceGetClockInfo", device_, kMemoryClock, &mhz)) return {};
  return mhz;
}

std::optional<double> GpuMonitor::watts() const {
  unsigned milliwatts = 0;
  if (!call("nvmlDeviceGetPowerUsage", device_, &milliwatts)) return {};
  return milliwatts / 1000.0;
}

std::optional<GpuMonitor::Memory> GpuMonitor::memory() const {
  std::array<unsigned long long, 3> total_free_used{};
  if (!call("nvmlDeviceGetMemoryInfo", device_, total_free_used.data())) return {};
  return Memory{static_cast<double>(total_free_used[2]), static_cast<double>(total_free_used[0])};
}

std::optional<std::string> GpuMonitor::driver_version() const {
  std::array<char, 80> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size()))) return {};
  return text.data();
}

std::optional<double> GpuMonitor::busy_percent() const {
  std::array<unsigned, 2> cores_and_memory{};
  if (!call("nvmlDeviceGetUtilizationRates", device_, cores_and_memory.data())) return {};
  return cores_and_memory[0];
}

}  // namespace depthwall
