// Turns a caller's addresses and key files into what a socket needs.
#pragma once

#include <array>
#include <depthwall/client.hpp>

namespace depthwall::client {

using Key = std::array<std::uint8_t, 32>;

struct Keys {
  Key secret;
  Key open;
  Key server;
};

struct Endpoint {
  std::string address;
  std::optional<Keys> keys;
};

// At least one.
std::vector<Endpoint> endpoints_of(const Servers& servers);

}  // namespace depthwall::client
