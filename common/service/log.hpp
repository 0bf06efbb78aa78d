// Timestamped lines on standard error.
#pragma once

#include <fmt/core.h>

namespace depthwall {

void write_log(bool warning, std::string_view line);

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(false, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(true, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace depthwall
