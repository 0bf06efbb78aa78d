#include "common/service/log.hpp"

#include <fmt/chrono.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "common/base/clock.hpp"
#include "common/base/text.hpp"
#include "common/service/quiet_log.hpp"

namespace depthwall {
namespace {

std::FILE* json_stream = nullptr;

void write_json(std::string_view level, std::string_view message) {
  const Nanos now = unix_now();
  const nlohmann::ordered_json record{
      {"time", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now / kSecond), now % kSecond / kMillisecond)},
      {"level", level},
      {"message", message}};
  const std::string line = record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  std::fwrite(line.data(), 1, line.size(), json_stream);
}

// A path may hold anything, but must not steer a terminal. Other bytes pass, so that it reads as it was typed.
std::string without_controls(std::string_view text, bool keeps_lines) {
  std::string shown;
  for (const char c : text) {
    const bool is_control = static_cast<u8>(c) < ' ' || c == '\x7F';
    shown += is_control && (c != '\n' || !keeps_lines) ? printable({&c, 1}) : std::string(1, c);
  }
  return shown;
}

// The C library calls this under the stream's lock.
ssize_t wrap_lines(void* cookie, const char* bytes, std::size_t count) {
  std::string& line = *static_cast<std::string*>(cookie);
  for (const char c : std::string_view(bytes, count)) {
    if (c != '\n') {
      line += c;
    } else if (!line.empty()) {
      write_json("warning", std::exchange(line, {}));
    }
  }
  return static_cast<ssize_t>(count);
}

}  // namespace

void log_as_json() {
  if (json_stream != nullptr) return;
  json_stream = stderr;
  static auto* const unfinished = new std::string;  // Never freed: libraries print while the process exits.
  if (std::FILE* wrapper = fopencookie(unfinished, "w", {.write = wrap_lines})) {
    std::setvbuf(wrapper, nullptr, _IONBF, 0);
    stderr = wrapper;
  }
}

void log_failure(std::string_view message) {
  if (json_stream != nullptr) return write_json("error", message);
  std::fprintf(stderr, "depthwall: %s\n", without_controls(message, true).c_str());
}

void log_last_words(const char* message) {
  const Nanos now = unix_now();
  fmt::memory_buffer line;  // On the stack, at this length.
  if (json_stream == nullptr) {
    fmt::format_to(fmt::appender(line), "depthwall: {}\n", message);
  } else {
    fmt::format_to(fmt::appender(line), "{{\"time\":\"{:%FT%T}.{:03}Z\",\"level\":\"error\",\"message\":\"{}\"}}\n",
                   fmt::gmtime(now / kSecond), now % kSecond / kMillisecond, message);
  }
  std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

void log_suspicion(std::string_view doubt) {
  std::fprintf(stderr, "depthwall: %s\n", without_controls(doubt, false).c_str());
}

void write_log(bool warning, std::string_view line) {
  if (QuietLog::is_on()) return;
  if (json_stream != nullptr) return write_json(warning ? "warning" : "info", line);
  static spdlog::logger logger = [] {
    spdlog::logger created("depthwall", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    created.set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
    return created;
  }();
  logger.log(warning ? spdlog::level::warn : spdlog::level::info, "{}", without_controls(line, false));
}

}  // namespace depthwall
