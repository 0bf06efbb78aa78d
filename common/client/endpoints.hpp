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

// Read again for each connection, so that keys can be rotated under a running program.
class KeyFiles {
 public:
  KeyFiles(std::string key, std::string server_key);

  // The pairings to try in turn; none without keys. If the files have gone wrong, they are the last that were good.
  const std::vector<Keys>& current();

 private:
  std::string key_;
  std::string server_key_;
  std::vector<Keys> keys_;
};

struct Endpoint {
  std::string address;
  std::shared_ptr<KeyFiles> keys;
};

// At least one.
std::vector<Endpoint> endpoints_of(const Servers& servers);

}  // namespace depthwall::client
