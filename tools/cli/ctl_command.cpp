#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/link/control_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/shared_flags.hpp"
#include "wall/screenshot.hpp"

namespace depthwall::cli {

int run_ctl(const Arguments& arguments) {
  std::string to;
  std::vector<std::string> symbols;
  bool reset = false;
  std::string screenshot;
  Flags flags("ctl", "Steers a running wall, and prints the symbols that it then shows.");
  flags.add("--to", to, "ADDR", "The wall's --listen address");
  flags.add("--symbol", symbols, "S", "Show this symbol; may repeat, up to 8");
  flags.add("--reset", reset, "Go back to the symbols of the wall's own settings");
  flags.add("--screenshot", screenshot, "F.png", "Save what the wall shows, on this host");
  if (!flags.parse(arguments)) return kDone;
  if (to.empty()) throw UsageError("--to is missing; give the --listen address of a wall");
  if (reset && !symbols.empty()) throw UsageError("give either --symbol or --reset");
  require_writable(screenshot);

  control::Request request;
  control::WallRequest& wanted = *request.mutable_wall();
  wanted.set_change_symbols(reset || !symbols.empty());
  for (const std::string& symbol : symbols) wanted.add_symbols(symbol);
  wanted.set_screenshot(!screenshot.empty());
  const control::Reply reply = ask(Address::parse(to, "--to"), request);

  const control::Wall& wall = reply.wall();
  if (!screenshot.empty()) Screenshot{{wall.width(), wall.height()}, wall.rgb()}.save_png(screenshot);
  for (const std::string& symbol : wall.symbols()) fmt::print("{}\n", printable(symbol));
  if (wall.paused()) fmt::print(stderr, "depthwall: the wall is paused at its keyboard\n");
  return kDone;
}

}  // namespace depthwall::cli
