#include "common/base/affinity.hpp"

#include <hwloc.h>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

// Written before any thread starts, and kept for the life of the process.
hwloc_topology_t topology = nullptr;
hwloc_cpuset_t own = nullptr;
hwloc_cpuset_t others = nullptr;

bool run_on(hwloc_const_cpuset_t cores) {
  return cores != nullptr && hwloc_set_cpubind(topology, cores, HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace

u32 set_core_aside(u32 core) {
  if (hwloc_topology_init(&topology) != 0 || hwloc_topology_load(topology) != 0)
    throw Failure("--core: cannot read this host's topology: {}", errno_text());
  others = hwloc_bitmap_alloc();
  hwloc_get_cpubind(topology, others, HWLOC_CPUBIND_THREAD);
  // An isolated core is outside the inherited set, so the kernel is asked.
  const hwloc_obj* chosen = hwloc_get_pu_obj_by_os_index(topology, core);
  if (chosen == nullptr || !run_on(chosen->cpuset)) {
    throw UsageError("--core {} is not one that this process may use; `lscpu -e` lists the host's", core);
  }
  // Only a preference. It is refused without NUMA, and in some containers; memory then falls where it is first touched.
  hwloc_set_membind(topology, chosen->cpuset, HWLOC_MEMBIND_BIND, HWLOC_MEMBIND_THREAD);

  own = chosen->cpuset;
  if (hwloc_bitmap_weight(others) > 1) hwloc_bitmap_clr(others, core);
  leave_set_aside_core();
  return hwloc_bitmap_first(chosen->nodeset);
}

void take_set_aside_core() { run_on(own); }
void leave_set_aside_core() { run_on(others); }

}  // namespace depthwall
