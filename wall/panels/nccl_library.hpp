// The few NCCL calls that panels use. The library is over 200 MB and optional, so it is loaded at run time, and its
// interface is declared here so that building needs no part of it.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "common/base/error.hpp"
#include "wall/panels/nccl_link.hpp"

namespace depthwall {

class NcclLibrary {
 public:
  using Communicator = void*;

  static constexpr int kSuccess = 0;
  static constexpr int kInProgress = 7;
  static constexpr int kBytes = 1;  // ncclUint8

  // As version 2.14 had it, which later ones accept by its size.
  struct Config {
    std::size_t size = sizeof(Config);
    unsigned magic = 0xCAFEBEEF;
    unsigned version = 21400;
    int blocking = 0;
  };

  // Throws when the library is absent.
  static const NcclLibrary& get() {
    static const NcclLibrary library;
    return library;
  }

  int (*get_version)(int*) = nullptr;
  int (*get_unique_id)(NcclId*) = nullptr;
  int (*init_rank)(Communicator*, int ranks, NcclId, int rank, Config*) = nullptr;
  int (*broadcast)(const void*, void*, std::size_t, int type, int root, Communicator, cudaStream_t) = nullptr;
  int (*get_async_error)(Communicator, int*) = nullptr;
  int (*abort)(Communicator) = nullptr;
  const char* (*error_text)(int) = nullptr;

 private:
  NcclLibrary() {
    void* library = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Failure("{}", dlerror());
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = reinterpret_cast<Function*>(dlsym(library, name));
      if (function == nullptr) throw Failure("this NCCL has no {}; it takes 2.14 or later", name);
    };
    find(get_version, "ncclGetVersion");
    find(get_unique_id, "ncclGetUniqueId");
    find(init_rank, "ncclCommInitRankConfig");
    find(broadcast, "ncclBroadcast");
    find(get_async_error, "ncclCommGetAsyncError");
    find(abort, "ncclCommAbort");
    find(error_text, "ncclGetErrorString");
  }
};

}  // namespace depthwall
