#include "common/base/affinity.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

struct Cores {
  cpu_set_t own;
  cpu_set_t others;
};

std::optional<Cores> cores;  // Written before any thread starts.

void run_on(const cpu_set_t& set) { sched_setaffinity(0, sizeof set, &set); }

}  // namespace

u32 set_core_aside(u32 core) {
  Cores chosen{};
  sched_getaffinity(0, sizeof chosen.others, &chosen.others);
  CPU_SET(core, &chosen.own);
  // An isolated core is outside the inherited set, so the kernel is asked.
  if (sched_setaffinity(0, sizeof chosen.own, &chosen.own) != 0) {
    throw UsageError("--core {} is not one that this process may use; `lscpu -e` lists the host's", core);
  }
  unsigned node = 0;
  getcpu(nullptr, &node);
  std::array<u64, 16> nodes{};
  nodes.at(node / 64) = u64{1} << node % 64;
  // Refused without NUMA, and in some containers. Memory then falls wherever it is first touched.
  syscall(SYS_set_mempolicy, MPOL_PREFERRED, nodes.data(), 64 * nodes.size());

  if (CPU_COUNT(&chosen.others) > 1) CPU_CLR(core, &chosen.others);
  cores = chosen;
  leave_set_aside_core();
  return node;
}

void take_set_aside_core() {
  if (cores) run_on(cores->own);
}

void leave_set_aside_core() {
  if (cores) run_on(cores->others);
}

}  // namespace depthwall
