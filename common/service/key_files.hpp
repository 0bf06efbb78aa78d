// The files that `keygen` writes, and the allow-list that a service follows. No error quotes a secret key.
#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "common/control/access.hpp"
#include "common/service/followed_file.hpp"

namespace depthwall {

// A file has one key, or two while it is rotated. These throw UsageError, naming the setting.
std::vector<Key> parse_secret_keys(std::string_view text, const std::string& path, std::string_view setting);
std::vector<Key> parse_public_keys(std::string_view text, const std::string& path, std::string_view setting);

// Throws UsageError for a secret that was given in place of its file's name.
void require_key_file(const std::string& path, std::string_view setting);

// Lines of `read KEY NAME` or `control KEY NAME`.
class AllowList final : public Gate {
 public:
  // With no path it admits no one. A mistake now throws UsageError; a later one costs only its own line.
  explicit AllowList(const std::string& path);

  [[nodiscard]] Visitor visitor(const Key& key) const override;
  void log(bool warning, const std::string& line) const override { write_log(warning, line); }

 private:
  struct Entries {
    std::map<Key, Visitor> visitors;
    std::vector<std::string> mistakes;
  };

  static Entries parse(std::string_view text, const std::string& path);
  void follow(FollowedFile<Entries>& file, const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::map<Key, Visitor> visitors_;
  std::jthread follower_;
};

}  // namespace depthwall
