#include "common/link/link_keys.hpp"

#include "proto/control.pb.h"

namespace depthwall {

std::optional<LinkKey> LinkKey::from(const control::LinkKey& sent, bool allows_gpu_parts) {
  LinkKey key{.id = sent.id(), .allows_gpu_parts = allows_gpu_parts};
  if (sent.secret().size() != key.secret.size()) return {};
  std::ranges::copy(sent.secret(), key.secret.begin());
  return key;
}

void LinkKeys::issue(control::LinkKey& into, Nanos now, bool allows_gpu_parts) {
  const LinkKey key{.secret = LinkCipher::new_secret(), .allows_gpu_parts = allows_gpu_parts};
  into.set_secret(key.secret.data(), key.secret.size());
  const std::scoped_lock lock(mutex_);
  into.set_id(issued_.issue(key, now));
}

std::optional<LinkKey> LinkKeys::redeem(u64 id, Nanos now) {
  const std::scoped_lock lock(mutex_);
  return issued_.redeem(id, now);
}

}  // namespace depthwall
