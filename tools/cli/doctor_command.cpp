#include <arpa/inet.h>
#include <sched.h>

#include "common/base/error.hpp"
#include "common/base/interfaces.hpp"
#include "common/base/text.hpp"
#include "common/gpu/gpu_monitor.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/doctor/host_checks.hpp"
#include "tools/doctor/library_checks.hpp"
#include "tools/doctor/placement.hpp"

namespace depthwall::cli {
namespace {

using namespace doctor;

std::string interface_named_by(const HostFiles& host, const std::string& text) {
  if (host.has("sys/class/net/" + text)) return text;
  if (in_addr ip{}; inet_pton(AF_INET, text.c_str(), &ip) == 1) {
    if (std::string name = interface_holding({ntohl(ip.s_addr)}); !name.empty()) return name;
  }
  throw UsageError("--interface '{}' is not this host's; `ip address` lists them", printable(text));
}

}  // namespace

int run_doctor(const Arguments& arguments) {
  BackendFlags backend_flags;
  std::vector<std::string> interfaces;
  std::vector<std::string> dpdk_ports;
  std::string format = "table";
  Parts parts;
  Flags flags("doctor", "Checks this host, and says how to mend what it finds. It exits 1 if a check fails.");
  backend_flags.add_to(flags);
  flags.add("--interface", interfaces, "IP|NAME", "Where lines come in; by default every NIC that is up; may repeat");
  flags.add("--dpdk-port", dpdk_ports, "DEVICE", "The PCI address of a NIC for DPDK; may repeat");
  flags.add("--core", parts.core, 0, CPU_SETSIZE - 1, "The core that a node will poll on");
  flags.add("--format", format, "table|json", "How to print the findings");
  if (!flags.parse(arguments)) return kDone;
  require_one_of("--format", format, {"table", "json"});
  const HostFiles host;
  if (parts.core && !host.has(fmt::format("sys/devices/system/cpu/cpu{}", *parts.core))) {
    throw UsageError("--core {} is not this host's; `lscpu -e` lists them", *parts.core);
  }
  for (const std::string& interface : interfaces) parts.nics.push_back(interface_named_by(host, interface));
  for (const std::string& port : dpdk_ports) {
    parts.nics.push_back(host.has("sys/bus/pci/devices/" + port) ? port : "0000:" + port);
    if (!host.has("sys/bus/pci/devices/" + parts.nics.back())) {
      throw UsageError("--dpdk-port '{}' is not a PCI device here; `lspci -D` lists them", printable(port));
    }
  }
  if (parts.nics.empty()) parts.nics = physical_nics(host);

  Backend backend;
  Finding gpu;
  try {
    backend = choose_backend(backend_flags.backend, backend_flags.gpu);
    gpu = check_gpu(backend);
  } catch (const UsageError&) {
    throw;
  } catch (const Failure& failure) {
    gpu = {"gpu", Verdict::kFailed, failure.what(), "mend the driver, or choose a GPU that `nvidia-smi -L` lists"};
  }
  parts.gpu = backend.pci_address;
  std::vector<Finding> findings{check_driver(host, GpuMonitor(backend).driver_version().value_or("")),
                                gpu,
                                check_opengl(backend),
                                check_ucx(host, backend),
                                check_nccl(backend),
                                check_memlock(host),
                                check_socket_buffers(host),
                                check_hugepages(host, !dpdk_ports.empty())};
  std::ranges::move(check_placement(host, parts), std::back_inserter(findings));
  findings.push_back(check_clock(host, clock_report()));
  fmt::print("{}", format == "json" ? as_json(findings) : as_table(findings));
  return std::ranges::count(findings, Verdict::kFailed, &Finding::verdict) == 0 ? kDone : kFailed;
}

}  // namespace depthwall::cli
