#include "node/receive/dpdk/mbuf_pool.hpp"

#include <rte_bus.h>
#include <rte_gpudev.h>

#include "common/base/error.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "common/gpu/resident_kernel.hpp"

namespace depthwall::dpdk {
namespace {

constexpr u16 kBufferBytes = RTE_MBUF_DEFAULT_BUF_SIZE;
constexpr std::size_t kPageBytes = 65536;  // A GPU's, and a multiple of the host's.
constexpr std::size_t kPoolBytes = (std::size_t{MbufPool::kBuffers} * kBufferBytes / kPageBytes + 1) * kPageBytes;

std::shared_ptr<void> allocate_with_gpudev(const Backend& backend) {
  if (!backend.is_gpu()) throw UsageError("--dpdk-gpu-memory needs --backend gpu");
  if (rte_gpu_count_avail() == 0) {
    throw Failure(
        "--dpdk-gpu-memory needs DPDK's gpudev to find the GPU, and it found none. Debian's DPDK lacks the CUDA "
        "driver: build DPDK with gpu/cuda, load nvidia-peermem and allow the GPU with -a; or leave the flag out");
  }
  const GpuPause pause;
  for (std::int16_t gpu = rte_gpu_find_next(0, RTE_GPU_ID_ANY); gpu >= 0;
       gpu = rte_gpu_find_next(static_cast<std::int16_t>(gpu + 1), RTE_GPU_ID_ANY)) {
    void* memory = rte_gpu_mem_alloc(gpu, kPoolBytes, kPageBytes);
    if (memory == nullptr) continue;
    std::shared_ptr<void> owner(memory, [gpu](void* allocated) {
      const GpuPause freeing;
      rte_gpu_mem_free(gpu, allocated);
    });
    if (gpu_holding(memory) == backend.gpu) return owner;
  }
  throw Failure("DPDK's gpudev has no memory on GPU {}; allow that GPU with -a in --dpdk-eal", backend.gpu);
}

std::shared_ptr<void> allocate(const Backend& backend, Placement placement) {
  const auto buffer = std::make_shared<Buffer>(backend, placement, kPoolBytes + kPageBytes);
  return {buffer, buffer->as<u8>() + (0 - reinterpret_cast<std::uintptr_t>(buffer->as<u8>())) % kPageBytes};
}

}  // namespace

bool is_ring_device(const rte_eth_dev_info& device) { return std::string_view(device.driver_name) == "net_ring"; }

MbufPool::MbufPool(const Backend& backend, Placement placement, u16 port, const rte_eth_dev_info& device)
    : memory_(placement == Placement::kDevice && !is_ring_device(device) ? allocate_with_gpudev(backend)
                                                                         : allocate(backend, placement)) {
  const auto require = [&](bool succeeded, std::string_view doing) {
    if (!succeeded)
      throw Failure("DPDK cannot {} for {}: {}", doing, rte_dev_name(device.device), rte_strerror(rte_errno));
  };
  void* memory = memory_.get();
  const auto iova = reinterpret_cast<std::uintptr_t>(memory);
  require(rte_extmem_register(memory, kPoolBytes, nullptr, 0, kPageBytes) == 0, "register packet memory");
  registration_ = {memory, [](void* registered) { rte_extmem_unregister(registered, kPoolBytes); }};

  if (std::string_view(rte_bus_name(rte_dev_bus(device.device))) != "vdev") {
    if (rte_eal_iova_mode() != RTE_IOVA_VA) {
      throw Failure("a NIC can fill pinned memory only by virtual address; turn on the IOMMU, and give --iova-mode=va");
    }
    require(rte_dev_dma_map(device.device, memory, iova, kPoolBytes) == 0, "map packet memory");
    mapping_ = {memory,
                [nic = device.device, iova](void* mapped) { rte_dev_dma_unmap(nic, mapped, iova, kPoolBytes); }};
  }

  const rte_pktmbuf_extmem extent{memory, iova, kPoolBytes, kBufferBytes};
  pool_.reset(rte_pktmbuf_pool_create_extbuf(pool_name(port, placement).c_str(), kBuffers, RTE_MEMPOOL_CACHE_MAX_SIZE,
                                             0, kBufferBytes, SOCKET_ID_ANY, &extent, 1));
  require(pool_ != nullptr, "make a buffer pool");
}

}  // namespace depthwall::dpdk
