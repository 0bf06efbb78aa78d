// A stream to launch kernels on: across the whole GPU, or confined to multiprocessors of its own (a green context).
#pragma once

#include "common/base/portable.hpp"
#include "common/gpu/backend.hpp"

struct CUctx_st;
struct CUgreenCtx_st;
struct CUstream_st;

namespace depthwall {

class GpuLane {
 public:
  // With zero multiprocessors it is not confined. A process's confined lanes on one GPU must all be of one size.
  GpuLane(const Backend& backend, u32 multiprocessors);
  GpuLane(const GpuLane&) = delete;
  GpuLane& operator=(const GpuLane&) = delete;
  ~GpuLane();

  // Makes the lane's context the calling thread's, until use_gpu().
  void enter() const;

  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  // CUDA may round the request up.
  [[nodiscard]] u32 multiprocessors() const { return multiprocessors_; }

 private:
  void confine(u32 multiprocessors);

  int gpu_;
  u32 multiprocessors_;
  u32 partition_ = 0;
  CUgreenCtx_st* green_ = nullptr;
  CUctx_st* context_ = nullptr;
  CUstream_st* stream_ = nullptr;
};

}  // namespace depthwall
