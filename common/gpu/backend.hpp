// Where books are built and pictures staged: one GPU, or the CPU.
#pragma once

#include <string>
#include <vector>

namespace depthwall {

struct Backend {
  int gpu = -1;
  std::string name;
  std::string uuid;
  int multiprocessors = 0;
  std::string why_not_gpu;  // Set when `auto` fell back to the CPU.
  std::string pci_address;  // As sysfs spells it.
  unsigned threads = 1;     // That the CPU builds each venue's books on.

  [[nodiscard]] bool is_gpu() const { return gpu >= 0; }
  [[nodiscard]] std::string describe() const;
};

struct GpuList {
  std::vector<Backend> gpus;
  std::string why_empty;
};

// Call before anything uses CUDA, and before any thread starts.
void expect_resident_kernels(std::size_t count);

GpuList find_gpus();

// That of the toolkit which built the kernels, such as 13.0; or "none".
std::string cuda_version();

// `backend` is auto, gpu or cpu. `gpu` is an index, a UUID, or empty for the first.
Backend choose_backend(const std::string& backend, const std::string& gpu);

}  // namespace depthwall
