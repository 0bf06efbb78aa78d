// Settings for both ends of a --listen address: keys, who may connect, and the link's memory.
#pragma once

#include "aggregator/aggregator.hpp"
#include "common/control/server.hpp"
#include "common/service/flags.hpp"

namespace depthwall::cli {

class KeyRing;

struct KeyFlags {
  std::string key;
  std::vector<std::string> server_keys;
  mutable std::shared_ptr<KeyRing> ring;  // Made at the first use of `key`, and shared with later copies.

  void add_own_to(Flags& flags);
  void add_to(Flags& flags);

  // Empty without --key. Without a server key, they are for a server that shares it.
  [[nodiscard]] CurrentKeys towards(const std::string& server_key = "") const;
  [[nodiscard]] std::vector<Endpoint> endpoints(const std::vector<std::string>& addresses,
                                                std::string_view setting) const;
  [[nodiscard]] Endpoint endpoint(const std::string& address, std::string_view setting) const {
    return endpoints({address}, setting).front();
  }
};

struct AccessFlags {
  std::string allow;
  bool insecure = false;
  bool trusted_fabric = false;

  void add_to(Flags& flags);

  // Refuses to listen beyond loopback with neither keys nor --insecure.
  [[nodiscard]] Access access(const Address& listen, const KeyFlags& keys) const;

  [[nodiscard]] bool must_encrypt(const KeyFlags& keys) const { return !keys.key.empty() && !trusted_fabric; }
};

struct ListenFlags {
  std::string listen;
  u16 ucx_port = 0;
  AccessFlags access;

  void add_to(Flags& flags);
  [[nodiscard]] Address address() const;
};

struct LinkMemoryFlag {
  std::string setting = "auto";

  void add_to(Flags& flags);
  [[nodiscard]] LinkMemory choose(const Backend& backend, bool must_encrypt) const;
};

struct SourceFlags {
  std::vector<std::string> from;
  std::string symbol_map;

  void add_to(Flags& flags);
};

}  // namespace depthwall::cli
