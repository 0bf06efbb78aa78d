// A subscriber's connection to one --listen address. It says hello, joins the link, and starts over whenever that
// breaks.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/core/address.hpp"
#include "common/core/bytes.hpp"
#include "common/core/clock.hpp"

namespace depthwall {

class Uplink {
 public:
  virtual ~Uplink() = default;

  // The next frame, if one has come. After each new connection, every venue begins with a snapshot.
  virtual std::optional<Bytes> receive(Nanos now) = 0;
  virtual void reconnect(const std::string& why, Nanos now) = 0;

  // Empty while frames flow.
  [[nodiscard]] virtual const std::string& problem() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
};

std::unique_ptr<Uplink> connect_uplink(const Address& server);

}  // namespace depthwall
