// A subscriber's connection to one --listen address. It says hello, joins the link, and starts over whenever that
// breaks.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/base/clock.hpp"
#include "common/control/access.hpp"
#include "common/link/link_memory.hpp"
#include "common/link/transport.hpp"

namespace depthwall {

class Uplink {
 public:
  virtual ~Uplink() = default;

  // The next message or part of a frame, if any have come. After each new connection, every venue begins with a
  // snapshot.
  virtual std::optional<TransportEvent> receive(Nanos now) = 0;
  virtual void send(const Bytes& /*message*/) {}
  virtual void reconnect(const std::string& why, Nanos now) = 0;
  virtual void hang_up(const std::string& /*why*/) {}  // Until reconnect().

  // So far. What is sent goes to the latest, if that is open.
  [[nodiscard]] virtual u64 connections() const = 0;

  // Empty while frames flow.
  [[nodiscard]] virtual const std::string& problem() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool uses_gpu_memory() const { return false; }
  [[nodiscard]] virtual bool is_encrypted() const { return false; }
  [[nodiscard]] virtual std::string paths() const { return {}; }
};

std::unique_ptr<Uplink> connect_uplink(const Endpoint& server, const LinkMemory& memory = {});

}  // namespace depthwall
