// Whether this process's end of a link may use GPU memory, and whether two ends should.
#pragma once

#include "common/gpu/backend.hpp"
#include "proto/control.pb.h"

namespace depthwall {

struct LinkMemory {
  Backend backend;
  bool offers_gpu = false;
  bool insists = false;  // Even where the path is no quicker than through the host.
  std::string why_host;

  // `setting` is auto, host or device. What cannot be had falls back to host memory.
  static LinkMemory choose(const std::string& setting, const Backend& backend, bool must_encrypt = false);

  [[nodiscard]] control::GpuOffer offer() const;
  [[nodiscard]] bool accepts(const control::GpuOffer& theirs) const;
};

}  // namespace depthwall
