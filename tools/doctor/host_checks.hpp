// Checks of the kernel's settings and limits.
#pragma once

#include "common/base/clock.hpp"
#include "tools/doctor/finding.hpp"
#include "tools/doctor/host_files.hpp"

namespace depthwall::doctor {

// What the time service has told the kernel.
struct ClockReport {
  Nanos estimated_error = 0;  // phc2sys leaves it at 16 s, and timesyncd writes 0.
  Nanos maximum_error = 0;    // Grows by 500 us each second between updates, so it is no measure of a good clock.
  Nanos offset = 0;           // Yet to be slewed away.
};

// Empty when nothing disciplines the clock.
std::optional<ClockReport> clock_report();

// `loaded_version` is NVML's word, for containers that hide the driver's own file.
Finding check_driver(const HostFiles& host, const std::string& loaded_version);
Finding check_memlock(const HostFiles& host);
Finding check_socket_buffers(const HostFiles& host);
Finding check_hugepages(const HostFiles& host, bool wants_dpdk);
Finding check_clock(const HostFiles& host, const std::optional<ClockReport>& report);

}  // namespace depthwall::doctor
