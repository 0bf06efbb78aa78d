// A login to a repair server. No error or log line quotes any part of it.
#pragma once

#include <string>

#include "common/market/records.hpp"

namespace depthwall {

struct Credentials {
  static constexpr std::size_t kUserLetters = 6;
  static constexpr std::size_t kPasswordLetters = 10;
  static constexpr std::size_t kTokenLetters = 40;

  std::string user;
  std::string password;
  std::string session;  // Cboe's session sub id.
  std::string token;    // IEX's, which needs none of the others.
};

// ASCII without spaces, as a login's fields must be.
bool fits_login(const std::string& value, std::size_t letters_max);

// From the lines `user = ...`, `password = ...` and, for PITCH, `session = ...` of a file; with no path, from
// DEPTHWALL_SNAPSHOT_USER, _PASSWORD and _SESSION, which may be unset. For IEX, from `token = ...` or _TOKEN.
// Throws UsageError.
Credentials read_credentials(const std::string& path, Feed feed = kDefaultFeed);

}  // namespace depthwall
