// CUDA's driver functions, looked up at run time so that the program starts on a host with no driver.
#pragma once

#include <cuda.h>

#include "common/base/error.hpp"
#include "common/gpu/cuda_check.hpp"

namespace depthwall {

template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &address, CUDA_VERSION, cudaEnableDefault, nullptr), name);
  if (address == nullptr) throw Failure("the NVIDIA driver lacks {}", name);
  return reinterpret_cast<Function*>(address);
}

#define DW_DRIVER(name) driver_function<decltype(name)>(#name)

}  // namespace depthwall
