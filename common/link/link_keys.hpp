// The key of one encrypted connection. A server makes it and sends it in its greeting, which CURVE protects.
#pragma once

#include <mutex>

#include "common/link/link_cipher.hpp"
#include "common/link/tokens.hpp"

namespace depthwall {

namespace control {
class LinkKey;
}

struct LinkKey {
  u64 id = 0;  // The dialer's first message, in the clear.
  LinkCipher::Secret secret{};
  bool allows_gpu_parts = false;  // They cannot be encrypted.

  // Empty when the greeting had none.
  static std::optional<LinkKey> from(const control::LinkKey& sent, bool allows_gpu_parts = false);
};

// Keys that await their connection. Each is good once, or its nonces would repeat. Any thread.
class LinkKeys {
 public:
  void issue(control::LinkKey& into, Nanos now, bool allows_gpu_parts = false);
  std::optional<LinkKey> redeem(u64 id, Nanos now);

 private:
  std::mutex mutex_;
  Tokens<LinkKey> issued_;
};

}  // namespace depthwall
