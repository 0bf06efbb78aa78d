// Stands in for NCCL in a build without nvcc.
#include "common/base/error.hpp"
#include "wall/panels/nccl_link.hpp"

namespace depthwall {

std::unique_ptr<NcclLink> open_nccl_link(int /*gpu*/, const std::optional<NcclId>& /*id*/, std::size_t /*bytes_max*/) {
  return nullptr;
}

std::string nccl_version() { throw Failure("this build has no CUDA support"); }

void await_nccl_links() {}

}  // namespace depthwall
