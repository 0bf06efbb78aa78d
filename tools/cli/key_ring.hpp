// The files of --key and --server-key, followed so that a key can be rotated under a running service.
#pragma once

#include <map>

#include "common/control/access.hpp"
#include "common/service/watched_file.hpp"

namespace depthwall::cli {

// Any thread. Mistakes throw UsageError.
class KeyRing {
 public:
  explicit KeyRing(const std::string& key_file);

  // For a server with this .pub file or these hex digits. With neither, it is taken to share the key file.
  CurrentKeys towards(const std::string& server_key);

 private:
  std::function<std::vector<Key>()> follow_server(const std::string& server_key);

  std::shared_ptr<WatchedFile<std::vector<KeyPair>>> own_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<WatchedFile<std::vector<Key>>>> servers_;  // By path.
};

}  // namespace depthwall::cli
