#include "tools/cli/flags/web_flags.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/service/key_files.hpp"
#include "wall/web/sites.hpp"

namespace depthwall::cli {

void WebFlags::add_to(Flags& flags) {
  flags.add("--web", address, "ADDR", "Serve the wall to browsers; beyond loopback it needs the next three");
  flags.add("--web-cert", config.certificate, "F.pem", "The TLS certificate for --web, and then its chain");
  flags.add("--web-key", config.key, "F.pem", "That certificate's key");
  flags.add("--web-tokens", config.tokens, "F", "The tokens that admit a browser; it is followed as it changes");
  flags.add("--web-embed", config.embedders, "ORIGIN", "A site that may frame the page, such as Grafana; may repeat");
  flags.add("--web-viewers", config.viewers_max, 1, WebConfig::kViewersMost, "The most browsers at once");
}

std::optional<WebConfig> WebFlags::resolve(u32 frames_per_second) const {
  if (address.empty()) {
    for (const auto& [name, is_given] : {std::pair{"--web-cert", config.has_tls()},
                                         {"--web-key", !config.key.empty()},
                                         {"--web-tokens", !config.tokens.empty()},
                                         {"--web-embed", !config.embedders.empty()},
                                         {"--web-viewers", config.viewers_max != WebConfig{}.viewers_max}}) {
      if (is_given) throw UsageError("{} needs --web", name);
    }
    return {};
  }
  WebConfig web = config;
  web.address = Address::parse(address, "--web", true);
  if (web.certificate.empty() != web.key.empty()) throw UsageError("give both --web-cert and --web-key");
  if (!web.address.is_loopback() && (!web.has_tls() || web.tokens.empty())) {
    throw UsageError("--web {} is beyond loopback, so it needs --web-cert, --web-key and --web-tokens",
                     web.address.text());
  }
  require_key_file(web.tokens, "--web-tokens");
  for (std::string& origin : web.embedders) {
    if (origin.ends_with('/')) origin.pop_back();
    if (!is_origin(origin)) {
      throw UsageError("--web-embed '{}' is not valid; write a site with no path, such as https://grafana.example:3000",
                       printable(origin));
    }
  }
  if (frames_per_second == 1)
    throw UsageError("--fps 1 would leave the --web page stale between frames; give 2 or more");
  return web;
}

}  // namespace depthwall::cli
