// The files that `keygen` writes, and the allow-list that a service follows. No error quotes a secret key.
#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "common/control/access.hpp"
#include "common/service/followed_file.hpp"

namespace depthwall {

// These throw UsageError, naming the setting. A public key may also be given as its hex digits.
Key read_secret_key(const std::string& path, std::string_view setting);
Key read_public_key(const std::string& path_or_hex, std::string_view setting);

// Lines of `read KEY NAME` or `control KEY NAME`. A service's own key always has control.
class AllowList final : public Gate {
 public:
  // With no path it admits that key alone. A mistake now throws UsageError; a later one costs only its own line.
  AllowList(const std::string& path, const std::optional<Key>& own);

  [[nodiscard]] Visitor visitor(const Key& key) const override;
  void log(bool warning, const std::string& line) const override { write_log(warning, line); }

 private:
  struct Entries {
    std::map<Key, Visitor> visitors;
    std::vector<std::string> mistakes;
  };

  static Entries parse(std::string_view text, const std::string& path);
  void follow(FollowedFile<Entries>& file, const std::stop_token& stop);

  std::optional<Key> own_;
  mutable std::mutex mutex_;
  std::map<Key, Visitor> visitors_;
  std::jthread follower_;
};

}  // namespace depthwall
