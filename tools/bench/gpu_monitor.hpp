// A GPU's energy, clocks and use, from NVML. It is loaded at run time, and readings that it cannot give are empty.
#pragma once

#include <optional>

#include "common/core/backend.hpp"

namespace depthwall::bench {

class GpuMonitor {
 public:
  explicit GpuMonitor(const Backend& backend);

  // Of the whole board, since its driver loaded.
  [[nodiscard]] std::optional<double> joules() const;
  [[nodiscard]] std::optional<double> core_mhz() const;
  [[nodiscard]] std::optional<double> memory_mhz() const;
  [[nodiscard]] std::optional<double> memory_used_bytes() const;

  // The share of the last moments in which any kernel ran. A resident one always does.
  [[nodiscard]] std::optional<double> busy_percent() const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
};

// The best rate of a few copies from pinned memory, in bytes a second.
double measure_bus(const Backend& backend);

}  // namespace depthwall::bench
