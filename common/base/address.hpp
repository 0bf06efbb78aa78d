// IPv4 endpoints, written HOST:PORT.
#pragma once

#include <netinet/in.h>

#include <string>
#include <string_view>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall {

struct Address {
  u32 ip = INADDR_LOOPBACK;  // Host byte order.
  u16 port = 0;

  // An empty host means 127.0.0.1. Errors name `setting`. Port 0, which lets the system choose, suits only listeners.
  static Address parse(const std::string& text, std::string_view setting, bool allow_any_port = false);
  static Address parse_host(const std::string& host, std::string_view setting);

  // Each text is HOST:PORT, or HOST:FIRST-LAST for a run of ports.
  static std::vector<Address> parse_list(const std::vector<std::string>& texts, std::string_view setting,
                                         bool allow_any_port = false);

  [[nodiscard]] bool is_loopback() const { return ip >> 24 == 127; }
  [[nodiscard]] bool is_multicast() const { return ip >> 28 == 14; }
  [[nodiscard]] std::string host() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] sockaddr_in socket_address() const;

  bool operator==(const Address&) const = default;
};

}  // namespace depthwall
