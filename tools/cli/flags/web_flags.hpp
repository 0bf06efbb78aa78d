// The settings that serve a wall to browsers.
#pragma once

#include "common/service/flags.hpp"
#include "wall/web/web_config.hpp"

namespace depthwall::cli {

struct WebFlags {
  std::string address;
  WebConfig config;

  void add_to(Flags& flags);

  // Empty without --web. Refuses to serve beyond loopback without both TLS and tokens.
  [[nodiscard]] std::optional<WebConfig> resolve(u32 frames_per_second) const;
};

}  // namespace depthwall::cli
