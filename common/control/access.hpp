// CURVE keys, and who may do what at a --listen address.
#pragma once

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "common/base/address.hpp"

namespace depthwall {

using Key = std::array<u8, 32>;

inline std::string hex_of(const Key& key) { return fmt::format("{:02x}", fmt::join(key, "")); }

inline std::optional<Key> key_from_hex(std::string_view hex) {
  Key key{};
  if (hex.size() != 2 * key.size()) return {};
  for (std::size_t i = 0; i < key.size(); ++i) {
    const char* end = hex.data() + 2 * i + 2;
    if (std::from_chars(end - 2, end, key[i], 16).ptr != end) return {};
  }
  return key;
}

struct KeyPair {
  Key secret;
  Key open;  // The public half.
};

enum class Role : u8 { kNone, kRead, kControl };

struct Visitor {
  Role role = Role::kNone;
  std::string name;
};

// Any thread may call it, and its answers may change at any time.
class Gate {
 public:
  virtual ~Gate() = default;

  [[nodiscard]] virtual Visitor visitor(const Key& key) const = 0;
  virtual void log(bool warning, const std::string& line) const = 0;
};

struct ClientKeys {
  KeyPair own;
  Key server;
};

// What the key files hold now: one pairing, or several to try in turn while a key is rotated. Any thread may call it.
// Empty where there are no keys.
using CurrentKeys = std::function<std::vector<ClientKeys>()>;

// For a client and a server that share one key, which never changes.
inline CurrentKeys shared_key(const std::optional<KeyPair>& pair) {
  if (!pair) return {};
  return [keys = ClientKeys{*pair, pair->open}] { return std::vector{keys}; };
}

// Without keys, anyone who can connect has every role.
struct Access {
  CurrentKeys keys;  // Its own, each paired with itself. It serves with the first, and gives them all control.
  std::shared_ptr<const Gate> gate;  // Keys need one, for everyone else.
};

// A --listen address, as its clients know it.
struct Endpoint {
  Endpoint(const Address& where, CurrentKeys with = {}) : address(where), keys(std::move(with)) {}

  Address address;
  CurrentKeys keys;
};

}  // namespace depthwall
