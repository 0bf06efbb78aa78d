// Problems that end a command. Bad market data is not one of them: it is counted and marks books.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace depthwall {

// Exit code 1. The message names the cause.
class Failure : public std::runtime_error {
 public:
  template <class... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Exit code 2. The message names the setting and the fix.
class UsageError : public Failure {
 public:
  using Failure::Failure;
};

inline std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace depthwall
