// The ways to run the engine's stages on a GPU. Each returns what a ResidentKernel calls to start it.
#pragma once

#include "common/gpu/resident_kernel.hpp"
#include "kernels/book/driver.hpp"

namespace depthwall::book {

ResidentKernel::Launch persistent_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors);
ResidentKernel::Launch graph_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors);
ResidentKernel::Launch tail_launch_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors);

// One batch for each launch, with a kernel for each phase.
ResidentKernel::Launch separate_kernels(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors);

}  // namespace depthwall::book
