#include "tools/doctor/host_checks.hpp"

#include <fmt/core.h>
#include <sys/timex.h>

#include <regex>

#include "node/receive/line_socket.hpp"

namespace depthwall::doctor {
namespace {

constexpr int kDriverLeast = 580;  // For CUDA 13.

bool has_nvidia_card(const HostFiles& host) {
  return std::ranges::any_of(host.names_in("sys/bus/pci/devices"), [&](const std::string& address) {
    const std::string device = "sys/bus/pci/devices/" + address;
    return host.line(device + "/vendor") == "0x10de" && host.line(device + "/class").starts_with("0x03");
  });
}

}  // namespace

std::optional<ClockReport> clock_report() {
  timex state{};
  const int result = adjtimex(&state);
  if (result < 0 || result == TIME_ERROR) return {};
  const Nanos offset_unit = (state.status & STA_NANO) != 0 ? 1 : kMicrosecond;
  return ClockReport{state.esterror * kMicrosecond, state.maxerror * kMicrosecond, state.offset * offset_unit};
}

Finding check_driver(const HostFiles& host, const std::string& loaded_version) {
  const std::string text = loaded_version + " " + host.line("proc/driver/nvidia/version", "NVRM version:");
  const std::string fix = fmt::format("install NVIDIA's driver, {} or later, and reboot", kDriverLeast);
  std::smatch version;
  if (std::regex_search(text, version, std::regex(R"(\b(\d{3,4})\.\d+(\.\d+)?)"))) {
    if (std::stoi(version[1]) >= kDriverLeast) return {"driver", Verdict::kOk, "NVIDIA " + version.str()};
    return {"driver", Verdict::kWarning, fmt::format("NVIDIA {} is too old for CUDA 13", version.str()), fix};
  }
  if (has_nvidia_card(host)) return {"driver", Verdict::kWarning, "an NVIDIA card has no NVIDIA driver", fix};
  return {"driver", Verdict::kSkipped, "this host has no NVIDIA card"};
}

Finding check_memlock(const HostFiles& host) {
  constexpr const char* kLimits = "proc/self/limits";
  constexpr const char* kLead = "Max locked memory";
  if (host.line(kLimits, kLead).starts_with("unlimited")) return {"memlock", Verdict::kOk, "unlimited"};
  const std::optional<i64> bytes = host.number(kLimits, kLead);
  if (!bytes) return {"memlock", Verdict::kSkipped, "the limit cannot be read"};
  return {"memlock", Verdict::kWarning, fmt::format("{} KiB is too little for RDMA or a NIC under DPDK", *bytes >> 10),
          "LimitMEMLOCK=infinity for systemd, --ulimit memlock=-1 for Docker, or `* - memlock unlimited` in "
          "/etc/security/limits.conf"};
}

Finding check_socket_buffers(const HostFiles& host) {
  const std::optional<i64> bytes = host.number("proc/sys/net/core/rmem_max");
  if (!bytes) return {"socket-buffers", Verdict::kSkipped, "net.core.rmem_max cannot be read here; ask on the host"};
  const std::string found = fmt::format("net.core.rmem_max is {} KiB", *bytes >> 10);
  if (*bytes >= kSocketBufferBytes) return {"socket-buffers", Verdict::kOk, found};
  return {"socket-buffers", Verdict::kWarning, found + ", so a burst can overflow a line's socket",
          fmt::format("sysctl -w net.core.rmem_max={}, and keep it in /etc/sysctl.d", kSocketBufferBytes)};
}

Finding check_hugepages(const HostFiles& host, bool wants_dpdk) {
  constexpr i64 kWantedMib = 1024;
  i64 free_mib = 0;
  for (const std::string& size : host.names_in("sys/kernel/mm/hugepages")) {
    const i64 page_kib = std::strtoll(size.substr(size.find('-') + 1).c_str(), nullptr, 10);
    free_mib += page_kib * host.number("sys/kernel/mm/hugepages/" + size + "/free_hugepages").value_or(0) / 1024;
  }
  const std::string found = fmt::format("{} MiB are free", free_mib);
  if (free_mib >= kWantedMib) return {"hugepages", Verdict::kOk, found};
  return {"hugepages", wants_dpdk ? Verdict::kWarning : Verdict::kSkipped, found + "; only a NIC under DPDK needs them",
          fmt::format("{}sysctl -w vm.nr_hugepages={}", wants_dpdk ? "" : "for DPDK, ", kWantedMib)};
}

Finding check_clock(const HostFiles& host, const std::optional<ClockReport>& report) {
  constexpr Nanos kUnknownError = 16 * kSecond;  // The kernel's ceiling, and its value at boot.
  if (!report || report->maximum_error >= kUnknownError) {
    return {"clock", Verdict::kWarning, "nothing keeps it in step, so times differ between hosts",
            "run chrony with rtcsync, or ptp4l and phc2sys"};
  }
  const bool is_reported = report->estimated_error > 0 && report->estimated_error < kUnknownError;
  const Nanos error = std::max(is_reported ? report->estimated_error : 0, std::abs(report->offset));
  const std::string found =
      is_reported ? fmt::format("in step to about {} us", error / kMicrosecond)
                  : fmt::format("synchronised, error not reported; the kernel's offset is {} us and its bound {} us",
                                error / kMicrosecond, report->maximum_error / kMicrosecond);
  if (error > kMillisecond) return {"clock", Verdict::kWarning, found, "give chrony a time server nearby, or use PTP"};
  const std::string source = host.line("sys/devices/system/clocksource/clocksource0/current_clocksource");
  if (source != "hpet" && source != "acpi_pm") return {"clock", Verdict::kOk, found};
  return {"clock", Verdict::kWarning, fmt::format("{}, but its source, {}, is slow to read", found, source),
          "boot with clocksource=tsc, if the processor's counter is stable"};
}

}  // namespace depthwall::doctor
