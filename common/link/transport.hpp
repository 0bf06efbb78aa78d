// Whole messages, in order, between peers. Publishers and subscribers know only this, so tests can run them in memory.
#pragma once

#include <memory>
#include <optional>

#include "common/core/address.hpp"
#include "common/core/bytes.hpp"

namespace depthwall {

using PeerId = u64;

struct TransportEvent {
  enum class Kind : u8 { kAccepted, kMessage, kClosed };

  Kind kind;
  PeerId peer;
  Bytes message;
};

// One thread at a time. No call blocks. Calls about a closed peer do nothing.
class Transport {
 public:
  virtual ~Transport() = default;

  // A failure arrives later, as kClosed.
  virtual PeerId connect(const Address& address) = 0;
  virtual void send(PeerId peer, std::shared_ptr<const Bytes> message) = 0;
  virtual void close(PeerId peer) = 0;
  virtual std::optional<TransportEvent> poll() = 0;

  // Bytes handed to send() that are still held for the peer.
  [[nodiscard]] virtual std::size_t backlog(PeerId peer) const = 0;
  [[nodiscard]] virtual u16 listening_port() const = 0;
};

// UCX active messages. Port 0 lets the system choose.
std::unique_ptr<Transport> listen_with_ucx(const Address& address);

// For connecting to `remote`, which decides the network devices to use.
std::unique_ptr<Transport> dial_with_ucx(const Address& remote);

}  // namespace depthwall
