// A login to a snapshot server. No error or log line quotes any part of it.
#pragma once

#include <string>

namespace depthwall {

struct Credentials {
  static constexpr std::size_t kUserLetters = 6;
  static constexpr std::size_t kPasswordLetters = 10;

  std::string user;
  std::string password;
};

// From the lines `user = ...` and `password = ...` of a file; with no path, from DEPTHWALL_SNAPSHOT_USER and
// DEPTHWALL_SNAPSHOT_PASSWORD, which may be unset. Throws UsageError.
Credentials read_credentials(const std::string& path);

}  // namespace depthwall
