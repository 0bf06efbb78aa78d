// Stands in for NCCL in a build without nvcc.
#include "wall/panels/nccl_link.hpp"

namespace depthwall {

std::unique_ptr<NcclLink> open_nccl_link(int /*gpu*/, const std::optional<NcclId>& /*id*/, std::size_t /*bytes_max*/) {
  return nullptr;
}

void await_nccl_links() {}

}  // namespace depthwall
