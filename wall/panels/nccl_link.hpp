// Carries frames from a lead's GPU to one follower's. Each pair has a communicator of its own, so that a dead panel
// breaks no other's, and a thread of its own, because NCCL can hang over a dead peer and drawing must not.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "common/base/portable.hpp"

namespace depthwall {

using NcclId = std::array<u8, 128>;

// No call waits for the peer, and neither does the destructor.
class NcclLink {
 public:
  enum class Phase : u8 { kLoading, kJoining, kIdle, kBusy, kFailed };

  virtual ~NcclLink() = default;

  [[nodiscard]] virtual Phase phase() const = 0;
  [[nodiscard]] virtual NcclId id() const = 0;            // Once loaded.
  [[nodiscard]] virtual std::string problem() const = 0;  // Once failed.

  // Only while idle. The first two leave it busy until the frame has gone or come.
  virtual void send(const void* frame, std::size_t bytes) = 0;
  virtual void receive(std::size_t bytes) = 0;
  virtual void take(void* into) = 0;
};

// The lead has no id to give. Null in a build without CUDA.
std::unique_ptr<NcclLink> open_nccl_link(int gpu, const std::optional<NcclId>& id, std::size_t bytes_max);

// Loads the library. Throws when it is absent or too old.
std::string nccl_version();

// Gives closed links a moment to end, which they should before the process does.
void await_nccl_links();

}  // namespace depthwall
