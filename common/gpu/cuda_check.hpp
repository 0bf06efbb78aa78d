// Turns CUDA's status codes into Failures.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace depthwall {

void check_cuda(cudaError_t status, std::string_view doing);

}  // namespace depthwall
