// Checks that try the GPU, OpenGL, UCX and NCCL as a service would.
#pragma once

#include "common/gpu/backend.hpp"
#include "tools/doctor/finding.hpp"
#include "tools/doctor/host_files.hpp"

namespace depthwall::doctor {

Finding check_gpu(const Backend& backend);
Finding check_opengl(const Backend& backend);
Finding check_ucx(const HostFiles& host, const Backend& backend);
Finding check_nccl(const Backend& backend);

}  // namespace depthwall::doctor
