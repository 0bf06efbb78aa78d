// Timestamped lines on standard error, as text or JSON.
#pragma once

#include <fmt/core.h>

namespace depthwall {

// Before any thread starts. What libraries print on standard error is then wrapped in JSON too.
void log_as_json();

// The last words of a command that failed.
void log_failure(std::string_view message);

// The same, for a signal handler: it takes no heap. The message must need no escaping.
void log_last_words(const char* message);

// Why results that were printed may be wrong.
void log_suspicion(std::string_view doubt);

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
