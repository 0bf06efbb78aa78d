#include "tools/cli/schedules.hpp"

#include "common/service/followed_config.hpp"

namespace depthwall::cli {

void export_schedules(const Schedules& first, const Invocation& invocation,
                      const std::function<Schedules(std::string_view text)>& read, Metrics& metrics) {
  const auto config = follow_config<Schedules>(invocation, {"hours", "holiday"}, [first, read](std::string_view text) {
    Schedules schedules = read(text);
    for (const auto& [venue, hours] : first) {
      if (!schedules.contains(venue)) throw UsageError("{} is missing, and only a restart changes the venues", venue);
    }
    return schedules;
  });
  for (const auto& entry : first) {
    export_trading_hours(metrics, entry.first,
                         [config, entry] { return config ? config->value()->at(entry.first) : entry.second; });
  }
}

}  // namespace depthwall::cli
