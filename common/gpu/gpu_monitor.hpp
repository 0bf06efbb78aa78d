// A GPU's energy, clocks and use, from NVML. It is loaded at run time, and readings that it cannot give are empty.
#pragma once

#include <optional>

#include "common/gpu/backend.hpp"

namespace depthwall {

class GpuMonitor {
 public:
  struct Memory {
    double used_bytes;
    double total_bytes;
  };

  explicit GpuMonitor(const Backend& backend);

  // Of the whole board, whichever process uses it.
  [[nodiscard]] std::optional<double> joules() const;  // Since its driver loaded.
  [[nodiscard]] std::optional<double> watts() const;
  [[nodiscard]] std::optional<double> core_mhz() const;
  [[nodiscard]] std::optional<double> memory_mhz() const;
  [[nodiscard]] std::optional<Memory> memory() const;
  [[nodiscard]] std::optional<std::string> driver_version() const;

  // The share of the last moments in which any kernel ran. A resident one always does.
  [[nodiscard]] std::optional<double> busy_percent() const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
};

}  // namespace depthwall
