// Whole messages, in order, between peers. Publishers and subscribers know only this, so tests can run them in memory.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/gpu/block_pool.hpp"

namespace depthwall {

using PeerId = u64;

struct TransportEvent {
  enum class Kind : u8 { kAccepted, kMessage, kClosed, kPart };

  Kind kind;
  PeerId peer;
  Bytes message;
  Block part;              // For kPart, unless there was no room and it is in `message`.
  std::string_view cause;  // For kClosed, if it is known. Static text.
};

// One thread at a time. No call blocks. Calls about a closed peer do nothing.
class Transport {
 public:
  virtual ~Transport() = default;

  // A failure arrives later, as kClosed.
  virtual PeerId connect(const Address& address) = 0;
  virtual void send(PeerId peer, std::shared_ptr<const Bytes> message) = 0;
  virtual void send_part(PeerId /*peer*/, const Block& /*part*/) {}
  virtual void close(PeerId peer) = 0;
  virtual std::optional<TransportEvent> poll() = 0;

  // Bytes handed to send() that are still held for the peer.
  [[nodiscard]] virtual std::size_t backlog(PeerId peer) const = 0;
  [[nodiscard]] virtual u16 listening_port() const = 0;

  // The means in use, such as "cma,sysv" or "rc_mlx5".
  [[nodiscard]] virtual std::string paths_to(PeerId /*peer*/) const { return {}; }
};

// UCX active messages. Port 0 lets the system choose. `gpu` holds what it may be given to send.
std::unique_ptr<Transport> listen_with_ucx(const Address& address, int gpu = -1);

// For connecting to `remote`, which decides the network devices to use. Parts from GPU memory land in `pool`.
std::unique_ptr<Transport> dial_with_ucx(const Address& remote, std::shared_ptr<BlockPool> pool = nullptr);

bool ucx_handles_gpu_memory();

struct UcxAbilities {
  std::string version;
  std::set<std::string> transports;  // On every device that UCX's settings allow.
};

UcxAbilities ucx_abilities();

// For a listener. Past this many peers a thread of its own does the sending, which would slow the caller's.
inline constexpr std::size_t kInlinePeersMax = 3;
std::unique_ptr<Transport> with_background_sends(std::unique_ptr<Transport> inner);

}  // namespace depthwall
