#include "tools/cli/flags/wall_flags.hpp"

#include <charconv>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "tools/cli/flags/output_name.hpp"

namespace depthwall::cli {
namespace {

constexpr int kCanvasMin = 64;
constexpr int kCanvasMax = 65536;
constexpr int kPanelsMax = 16;

// The least that shows the strip and every pane of the focus layout.
constexpr u32 kLettersMin = 36;
constexpr int kLinesMin = 11;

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
  flags.add("--symbol", config.selection.symbols, "S", "Show this symbol, not the most traded; may repeat, up to 8");
  flags.add("--watchlist", config.selection.watchlist, "F",
            "Symbols from a text or CSV file, which is followed as it changes");
  flags.add("--layout", config.selection.layout, "NAME|F.toml",
            "auto, floor, grid, market, focus, watch, desk, far, or a file, which is followed as it changes");
  flags.add("--prior-closes", config.selection.prior_closes, "F.csv",
            "Symbols' prior closes, for feeds that give none");
  flags.add("--reference", config.selection.reference, "F.csv", "Companies' sectors and market values, for the map");
  flags.add("--distance", config.display.distance_m, 0, 100, "Metres to the furthest reader, which sizes the type");
  flags.add("--panel-inches", config.display.panel_inches, 5, 2000, "One panel's diagonal, for --distance");
  flags.add("--panels", panels, "CxR", "The panels that make up --size, across and down");
  flags.add("--bezel", bezel, 0, 4096, "Pixels of the canvas that are hidden between two panels");
  flags.add("--place", place, "C,R", "This process's panel, counted from 1,1, in place of --viewport");
  flags.add("--listen", listen, "ADDR", "Where `ctl` and other panels connect; nowhere by default");
  flags.add("--peer", peers, "ADDR", "Another panel's --listen address, to show the same frames; may repeat");
  flags.add("--panel-link", panel_link, "auto|ucx", "auto takes NCCL between panels that both have it and a GPU");
  flags.add("--ucx-port", config.panels.ucx_port, 0, 65535, "The panel link's port; by default the system chooses");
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
  web.add_to(flags);
  keys.add_to(flags);
  access.add_to(flags);
  metrics.add_to(flags);
  backend.add_to(flags);
  backend.add_threads_to(flags, BackendFlags::kThreadsForFeeds);
  flags.accept_config();
}

void WallFlags::resolve_panels() {
  Display& display = config.display;
  display.bezel = static_cast<int>(bezel);
  if (panels.empty()) {
    if (bezel != 0 || !place.empty()) throw UsageError("--bezel and --place need --panels");
    return;
  }
  const std::vector<int> counts = numbers_in(panels, 'x');
  if (counts.size() != 2 || std::ranges::min(counts) < 1 || std::ranges::max(counts) > kPanelsMax) {
    throw UsageError("--panels '{}' is not valid; write CxR, each from 1 to {}", printable(panels), kPanelsMax);
  }
  display.panels = {counts[0], counts[1]};
  const Size panel = display.panel_size(config.canvas);
  const Size pitch{panel.width + display.bezel, panel.height + display.bezel};
  if (size.empty() || std::min(panel.width, panel.height) < kCanvasMin ||
      Size{counts[0] * pitch.width - display.bezel, counts[1] * pitch.height - display.bezel} != config.canvas) {
    throw UsageError("--size must be the panels and the bezels between them; for {} of 1920x1080 it is {}x{}", panels,
                     counts[0] * (1920 + bezel) - bezel, counts[1] * (1080 + bezel) - bezel);
  }
  if (place.empty()) return;
  if (!viewport.empty()) throw UsageError("give either --place or --viewport");
  const std::vector<int> at = numbers_in(place, ',');
  if (at.size() != 2 || std::ranges::min(at) < 1 || at[0] > counts[0] || at[1] > counts[1]) {
    throw UsageError("--place '{}' is not valid; write C,R, from 1,1 to {},{}", printable(place), counts[0], counts[1]);
  }
  config.viewport = Viewport{(at[0] - 1) * pitch.width, (at[1] - 1) * pitch.height, panel};
}

void WallFlags::resolve_remote() {
  if (!listen.empty()) config.listen = Address::parse(listen, "--listen", true);
  if (listen.empty() && !access.allow.empty()) throw UsageError("--allow needs --listen");
  if (!peers.empty() && (listen.empty() || size.empty())) throw UsageError("--peer needs --listen and --size");
  for (const std::string& peer : peers) config.panels.peers.push_back(Address::parse(peer, "--peer"));
  require_one_of("--panel-link", panel_link, {"auto", "ucx"});
  config.panels.uses_nccl = panel_link == "auto";
  config.panels.trusts_fabric = access.trusted_fabric;
}

void WallFlags::resolve_access() {
  if (config.listen) config.access = access.access(*config.listen, keys);
}

void WallFlags::resolve_canvas() {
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
  resolve_panels();
  config.display.is_at_desk = !config.window.kiosk && !config.viewport;
  if (const Size drawn = config.viewport ? config.viewport->size : config.canvas;
      std::max(drawn.width, drawn.height) > kPictureMax) {
    throw UsageError("one process draws at most {} pixels each way; split --size with --viewport", kPictureMax);
  }
  const stage::Sheet sheet = config.display.sheet_for(config.canvas);
  if (config.display.distance_m > 0 && (!size.empty() || config.headless) &&
      (sheet.width < sheet.type.width(kLettersMin) || sheet.height < kLinesMin * sheet.type.line())) {
    throw UsageError(
        "from --distance {} m this wall holds {} lines of {} letters, and it takes {} of {}; check --panels and "
        "--panel-inches",
        config.display.distance_m, sheet.height / sheet.type.line(), sheet.width / sheet.type.advance, kLinesMin,
        kLettersMin);
  }
}

void WallFlags::resolve() {
  resolve_canvas();
  resolve_remote();
  config.web = web.resolve(config.frames_per_second);
  std::vector<std::string> distinct;
  for (const std::string& symbol : config.selection.symbols) {
    if (std::ranges::find(distinct, symbol) == distinct.end()) distinct.push_back(symbol);
  }
  config.selection.symbols = distinct;
  if (distinct.size() > stage::kSymbolsShownMax)
    throw UsageError("a wall shows up to {} symbols; give fewer --symbol", stage::kSymbolsShownMax);
  if (!distinct.empty() && !config.selection.watchlist.empty()) throw UsageError("give either --symbol or --watchlist");
  if (config.window.kiosk && config.headless) throw UsageError("--kiosk needs a display, and cannot be --headless");
  if (!config.window.monitor.empty() && !config.window.kiosk) throw UsageError("--monitor needs --kiosk");
  config.follows_window = size.empty() && viewport.empty();
  config.share_vertices = !copy_vertices;
  require_format("--screenshot", screenshot, {".png"});
  require_writable(screenshot);
}

std::vector<std::string> suspicions_on(Wall& wall) {
  std::vector<std::string> suspicions;
  for (const VenueImage* venue : wall.market().venues()) {
    if (!is_trusted(venue->info.worst_state())) {
      suspicions.push_back(fmt::format("{} is {} at sequence {}", venue->name(), name_of(venue->info.worst_state()),
                                       venue->info.sequence));
    } else if (venue->incomplete_symbols() > 0) {
      suspicions.push_back(fmt::format("{} has {} incomplete books", venue->name(), venue->incomplete_symbols()));
    }
  }
  for (const std::string& source : wall.market().unreached()) suspicions.push_back("nothing has come from " + source);
  return suspicions;
}

}  // namespace depthwall::cli
