// The tokens that admit a browser, from a file that is followed. No message quotes any part of it.
#pragma once

#include "common/control/access.hpp"
#include "common/service/followed_file.hpp"

namespace depthwall {

// Each line is a token's 64 hex digits, and then any note.
class TokenList {
 public:
  // A mistake now throws UsageError; a later one costs only its own line.
  explicit TokenList(const std::string& path);

  // Takes as long whatever the token.
  [[nodiscard]] bool admits(std::string_view token) const;

  // Never waits. True when the file has changed.
  bool reload(Nanos now);

 private:
  struct Entries {
    std::vector<Key> tokens;
    std::vector<std::string> mistakes;
  };

  static Entries parse(std::string_view text, const std::string& path);

  FollowedFile<Entries> file_;
};

}  // namespace depthwall
