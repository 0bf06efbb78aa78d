#include "common/service/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace depthwall {

void write_log(bool warning, std::string_view line) {
  static spdlog::logger logger = [] {
    spdlog::logger created("depthwall", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    created.set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
    return created;
  }();
  logger.log(warning ? spdlog::level::warn : spdlog::level::info, "{}", line);
}

}  // namespace depthwall
