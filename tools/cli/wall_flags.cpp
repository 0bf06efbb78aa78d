#include "tools/cli/wall_flags.hpp"

#include <charconv>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/log.hpp"

namespace depthwall::cli {
namespace {

constexpr int kCanvasMin = 64;
constexpr int kCanvasMax = 65536;

// Empty unless the whole text is whole numbers from 0 to kCanvasMax between separators.
std::vector<int> numbers_in(const std::string& text, char separator) {
  std::vector<int> numbers;
  const char* end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    int number = -1;
    at = std::from_chars(at, end, number).ptr;
    if (number < 0 || number > kCanvasMax || (at != end && *at != separator)) return {};
    numbers.push_back(number);
    if (at == end) return numbers;
  }
}

}  // namespace

void WallFlags::add_to(Flags& flags) {
  flags.add("--size", size, "WxH", "The whole canvas; by default 1920x1080, or the window's size");
  flags.add("--viewport", viewport, "X,Y,W,H", "This process's part of the canvas, from its top left");
  flags.add("--symbol", config.symbols, "S", "Show this symbol, not the most traded; may repeat, up to 8");
  flags.add("--watchlist", config.watchlist, "F", "Symbols from a text or CSV file, which is followed as it changes");
  flags.add("--listen", listen, "ADDR", "Where `ctl` connects; nowhere by default");
  flags.add("--kiosk", config.window.kiosk, "Full screen, with no cursor, screen saver or keys; Ctrl+Q closes it");
  flags.add("--monitor", config.window.monitor, "N|NAME", "The kiosk's monitor; the primary one by default");
  flags.add("--headless", config.headless, "Draw without a window");
  flags.add("--seconds", seconds, 0, 1e7, "Stop after this long");
  flags.add("--screenshot", screenshot, "F.png", "Save the last frame");
  flags.add("--fps", config.frames_per_second, 0, 10000, "Frames a second; 0 draws as fast as it can");
  flags.add("--skip-backlog", config.backlog_max, 1, UINT32_MAX,
            "Skip frames once this many link frames have come without a break");
  flags.add("--vsync", config.window.vsync, "Wait for the monitor");
  flags.add("--copy-vertices", copy_vertices, "Copy each frame's vertices to OpenGL instead of sharing GPU memory");
  metrics.add_to(flags);
  backend.add_to(flags);
  flags.accept_config();
}

void WallFlags::resolve() {
  if (!size.empty()) {
    const std::vector<int> sides = numbers_in(size, 'x');
    if (sides.size() != 2 || sides[0] < kCanvasMin || sides[1] < kCanvasMin) {
      throw UsageError("--size '{}' is not valid; write WxH, each from {} to {}", printable(size), kCanvasMin,
                       kCanvasMax);
    }
    config.canvas = {sides[0], sides[1]};
  }
  if (!viewport.empty()) {
    const std::vector<int> box = numbers_in(viewport, ',');
    if (box.size() != 4 || box[2] == 0 || box[3] == 0 || box[0] + box[2] > config.canvas.width ||
        box[1] + box[3] > config.canvas.height) {
      throw UsageError("--viewport '{}' is not valid; write X,Y,W,H for a part of the {}x{} canvas (--size)",
                       printable(viewport), config.canvas.width, config.canvas.height);
    }
    config.viewport = Viewport{box[0], box[1], {box[2], box[3]}};
  }
  if (const Size drawn = config.viewport ? config.viewport->size : config.canvas;
      std::max(drawn.width, drawn.height) > kPictureMax) {
    throw UsageError("one process draws at most {} pixels each way; split --size with --viewport", kPictureMax);
  }
  std::vector<std::string> distinct;
  for (const std::string& symbol : config.symbols) {
    if (std::ranges::find(distinct, symbol) == distinct.end()) distinct.push_back(symbol);
  }
  config.symbols = distinct;
  if (distinct.size() > stage::kPanesMax)
    throw UsageError("a wall has {} panes; give fewer --symbol", stage::kPanesMax);
  if (!distinct.empty() && !config.watchlist.empty()) throw UsageError("give either --symbol or --watchlist");
  if (config.window.kiosk && config.headless) throw UsageError("--kiosk needs a display, and cannot be --headless");
  if (!config.window.monitor.empty() && !config.window.kiosk) throw UsageError("--monitor needs --kiosk");
  if (!listen.empty()) config.listen = Address::parse(listen, "--listen", true);
  if (config.listen && !config.listen->is_loopback())
    log_warning("anyone who can reach {} can see and steer this wall", listen);
  config.follows_window = size.empty() && viewport.empty();
  config.share_vertices = !copy_vertices;
  require_writable(screenshot);
}

std::string name_replayed_venue(Feed feed, std::set<std::string>& taken) {
  const std::string usual = feed == Feed::kItch ? "XNAS" : "IEXG";
  std::string name = usual;
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", usual, number);
  return name;
}

std::vector<std::string> doubts_on(Wall& wall) {
  std::vector<std::string> doubts;
  for (const VenueImage* venue : wall.market().venues()) {
    if (!is_trusted(venue->info.state)) {
      doubts.push_back(
          fmt::format("{} is {} at sequence {}", venue->name(), name_of(venue->info.state), venue->info.sequence));
    } else if (venue->incomplete_symbols() > 0) {
      doubts.push_back(fmt::format("{} has {} incomplete books", venue->name(), venue->incomplete_symbols()));
    }
  }
  for (const std::string& source : wall.market().unreached()) doubts.push_back("nothing has come from " + source);
  return doubts;
}

}  // namespace depthwall::cli
