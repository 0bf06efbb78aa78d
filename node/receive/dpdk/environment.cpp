#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <sched.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"

namespace depthwall {

std::string why_no_dpdk() { return {}; }

void start_dpdk(const std::string& eal_arguments) {
  static std::vector<std::string> words;  // EAL keeps pointers into them.
  if (!words.empty()) return;
  // Without the first, two nodes on one host would contend for EAL's files.
  std::istringstream text("depthwall --no-shconf --no-telemetry " + eal_arguments);
  words.assign(std::istream_iterator<std::string>(text), {});
  const auto names_cores = [](const std::string& word) {
    return word.starts_with("-l") || word.starts_with("-c") || word.starts_with("--lcores");
  };
  if (std::ranges::none_of(words, names_cores)) words.push_back(fmt::format("--lcores=0@{}", sched_getcpu()));
  static std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  rte_openlog_stream(stderr);  // It would write to standard output and syslog.
  // EAL pins the calling thread, and every thread started later would share its core.
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const int parsed = rte_eal_init(static_cast<int>(words.size()), pointers.data());
  sched_setaffinity(0, sizeof cores, &cores);
  if (parsed < 0) {
    throw Failure(
        "DPDK did not start with --dpdk-eal '{}': {}. A NIC needs hugepages; a virtual device runs with "
        "--dpdk-eal '--no-huge --no-pci -m 256'",
        printable(eal_arguments), rte_strerror(rte_errno));
  }
  if (parsed + 1 != std::ssize(words)) {
    throw UsageError("--dpdk-eal '{}' holds a word that is no option of DPDK's", printable(eal_arguments));
  }
}

void stop_dpdk() { rte_eal_cleanup(); }

}  // namespace depthwall
