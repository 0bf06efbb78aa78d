// What every receiver of live lines is told.
#pragma once

#include <optional>

#include "common/base/metrics.hpp"
#include "common/market/records.hpp"
#include "node/receive/line_socket.hpp"

namespace depthwall {

// Sees the lines' datagrams before the sequencer does.
class LineTap {
 public:
  virtual ~LineTap() = default;

  // False when the sequencer is not to be offered them.
  virtual bool take(const Address& line, std::span<const Datagram> datagrams) = 0;
};

struct LinesConfig {
  std::string venue;
  Feed feed;
  std::vector<Address> lines;  // Line A's addresses, then as many of line B's.
  Address interface;
  std::optional<Address> interface_b;
  u32 addresses = 1;       // For each line.
  LineTap* tap = nullptr;  // It must outlive the receiver.

  [[nodiscard]] u32 line_count() const { return lines.size() / addresses; }
  [[nodiscard]] Address interface_of(std::size_t line) const {
    return line == 0 ? interface : interface_b.value_or(interface);
  }
};

}  // namespace depthwall
