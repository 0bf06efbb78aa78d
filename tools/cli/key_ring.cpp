#include "tools/cli/key_ring.hpp"

#include "common/control/control_socket.hpp"
#include "common/service/key_files.hpp"

namespace depthwall::cli {

KeyRing::KeyRing(const std::string& key_file) {
  require_key_file(key_file, "--key");
  own_ = std::make_shared<WatchedFile<std::vector<KeyPair>>>(
      key_file, "--key", [](std::string_view text, const std::string& path) {
        std::vector<KeyPair> pairs;
        std::ranges::transform(parse_secret_keys(text, path, "--key"), std::back_inserter(pairs), key_pair_of);
        return pairs;
      });
}

std::function<std::vector<Key>()> KeyRing::follow_server(const std::string& server_key) {
  if (server_key.empty()) return {};
  if (const std::optional<Key> key = key_from_hex(server_key)) return [key = *key] { return std::vector{key}; };
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<WatchedFile<std::vector<Key>>> file = servers_[server_key].lock();
  if (!file) {
    servers_[server_key] = file = std::make_shared<WatchedFile<std::vector<Key>>>(
        server_key, "--server-key",
        [](std::string_view text, const std::string& path) { return parse_public_keys(text, path, "--server-key"); });
  }
  return [file] { return *file->value(); };
}

CurrentKeys KeyRing::towards(const std::string& server_key) {
  return [own = own_, servers = follow_server(server_key)] {
    const std::shared_ptr<const std::vector<KeyPair>> pairs = own->value();
    std::vector<ClientKeys> pairings;
    for (const KeyPair& pair : *pairs) {
      for (const Key& server : servers ? servers() : std::vector{pair.open}) pairings.push_back({pair, server});
    }
    return pairings;
  };
}

}  // namespace depthwall::cli
