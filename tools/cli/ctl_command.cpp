#include "common/base/error.hpp"
#include "common/control/control_socket.hpp"
#include "common/market/market_text.hpp"
#include "common/service/text_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "wall/layout/layout.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall::cli {
namespace {

void ask_for_layout(const std::string& layout, control::WallRequest& wanted) {
  wanted.set_change_layout(true);
  if (layout.empty() || layout == "auto") return;
  wanted.set_layout(layout);
  if (preset_named(layout) != nullptr) return;
  require_layout_file(layout);
  wanted.set_layout_toml(parse_layout(read_text_file(layout, "--layout"), layout).text);
}

// The lead's answer, with the follower's own picture once that shows the change.
control::Wall steer_through_lead(const Endpoint& follower, const std::string& lead, control::Request request) {
  const bool wants_picture = request.wall().screenshot();
  request.mutable_wall()->set_screenshot(false);
  control::Wall wall = ask({Address::parse(lead, "the lead's address"), follower.keys}, request).wall();
  if (!wall.lead().empty()) throw Failure("the wall is changing its lead, and nothing was changed; try again");
  if (!wants_picture) return wall;
  request.mutable_wall()->Clear();
  for (const Nanos deadline = steady_now() + 5 * kSecond; ask(follower, request).wall().frame() < wall.frame();) {
    if (steady_now() > deadline) throw Failure("{} has not drawn its lead's frame in 5 s", follower.address.text());
  }
  request.mutable_wall()->set_screenshot(true);
  const control::Wall own = ask(follower, request).wall();
  wall.set_width(own.width());
  wall.set_height(own.height());
  wall.set_rgb(own.rgb());
  return wall;
}

}  // namespace

int run_ctl(const Arguments& arguments) {
  std::string to;
  std::vector<std::string> symbols;
  bool reset = false;
  std::string layout;
  std::string screenshot;
  KeyFlags keys;
  Flags flags("ctl", "Steers a running wall, and prints the symbols that it then shows.");
  flags.add("--to", to, "ADDR", "The wall's --listen address");
  flags.add("--symbol", symbols, "S", "Show this symbol; may repeat, up to 8");
  flags.add("--layout", layout, "NAME|F.toml", "floor, grid, market, focus, or a file on this host");
  flags.add("--reset", reset, "Go back to the symbols and layout of the wall's own settings");
  flags.add("--screenshot", screenshot, "F.png", "Save what the wall shows, on this host");
  keys.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (to.empty()) throw UsageError("--to is missing; give the --listen address of a wall");
  if (reset && !symbols.empty()) throw UsageError("give either --symbol or --reset");
  if (reset && !layout.empty()) throw UsageError("give either --layout or --reset");
  require_format("--screenshot", screenshot, {".png"});
  require_writable(screenshot);

  control::Request request;
  control::WallRequest& wanted = *request.mutable_wall();
  wanted.set_change_symbols(reset || !symbols.empty());
  for (const std::string& symbol : symbols) wanted.add_symbols(symbol);
  if (reset || !layout.empty()) ask_for_layout(layout, wanted);
  wanted.set_screenshot(!screenshot.empty());
  const Endpoint address = keys.endpoint(to, "--to");
  control::Wall wall = ask(address, request).wall();
  if (!wall.lead().empty()) wall = steer_through_lead(address, wall.lead(), request);
  if (!screenshot.empty()) Screenshot{{wall.width(), wall.height()}, wall.rgb()}.save_png(screenshot);
  if (!layout.empty() && wall.layout().empty()) throw Failure("the wall at {} is of a release without layouts", to);
  for (const std::string& symbol : wall.symbols()) fmt::print("{}\n", printable(symbol));
  if (wall.paused()) fmt::print(stderr, "depthwall: the wall is paused at its keyboard\n");
  return kDone;
}

}  // namespace depthwall::cli
