// The files that people write. Each is taken, or refused with a message that names it.
#include "common/base/error.hpp"
#include "common/service/flags.hpp"
#include "common/service/key_files.hpp"
#include "common/service/text_file.hpp"
#include "feeds/repair/credentials.hpp"
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/fuzz/sample_market.hpp"
#include "tests/support/staging.hpp"
#include "tools/research/grid.hpp"
#include "wall/input/symbol_map.hpp"
#include "wall/input/watchlist.hpp"

namespace depthwall::test {
namespace {

using Reader = void (*)(const std::string& path);

FuzzTarget text_target(std::string name, std::vector<Reader> readers, const std::vector<std::string>& samples) {
  const auto run = [readers = std::move(readers)](ByteView input) {
    const MemoryFile file(input);
    for (const Reader read : readers) {
      try {
        read(file.path());
      } catch (const UsageError& refusal) {
        const std::string_view message = refusal.what();
        require(message.find(file.path()) != std::string_view::npos, fmt::format("'{}' names the file", message));
        require(message.find('\x1B') == std::string_view::npos, fmt::format("'{}' is plain text", message));
      }
    }
  };
  const auto seeds = [samples] {
    std::vector<Bytes> files;
    files.reserve(samples.size() + 1);
    for (const std::string& sample : samples) files.push_back(bytes_of(sample));
    Bytes& utf16 = files.emplace_back(bytes_of("\xFF\xFE"));
    for (const char letter : samples[0]) utf16.insert(utf16.end(), {static_cast<u8>(letter), 0});
    return files;
  };
  return {std::move(name), run, seeds};
}

void draw_layout(const std::string& path) {
  const Layout layout = parse_layout(read_text_file(path, "--layout"), path);
  const SampleVenue venue("ONE");
  Staging staging({});
  staging.canvas = std::array<Size, 3>{{{1920, 1080}, {320, 200}, {7680, 1080}}}.at(layout.text.size() % 3);
  staging.board.use_layout(layout);
  staging.join(venue);
  staging.draw();
}

void read_watchlist(const std::string& path) { parse_watchlist(read_text_file(path, "--watchlist"), path); }
void read_closes(const std::string& path) { parse_prior_closes(read_text_file(path, "--prior-closes"), path); }
void read_reference(const std::string& path) { parse_reference(read_text_file(path, "--reference"), path); }
void read_map(const std::string& path) { parse_symbol_map(read_text_file(path, "--symbol-map"), path); }
void read_grid(const std::string& path) {
  std::ignore = research::parse_grid(read_text_file(path, "--grid"), path).plan();
}
void read_login(const std::string& path) { read_credentials(path, Feed::kPitch); }
void read_key(const std::string& path) {
  parse_public_keys(read_text_file(path, "--server-key"), path, "--server-key");
}
void read_allow_list(const std::string& path) { const AllowList list(path); }

void read_config(const std::string& path) {
  std::string text;
  std::vector<std::string> texts;
  bool is_on = false;
  double real = 0;
  u32 whole = 0;
  const auto declare = [&](Flags& flags) {
    flags.add("--venue", text, "NAME", "");
    flags.add("--from", texts, "ADDR", "");
    flags.add("--headless", is_on, "");
    flags.add("--speed", real, 0, 100, "");
    flags.add("--depth", whole, 1, 128, "");
  };
  Flags flags("node", "");
  declare(flags);
  flags.accept_config();
  flags.accept_tables("venues", declare);
  flags.parse({"--config", path});
}

}  // namespace

std::vector<FuzzTarget> text_targets() {
  std::vector<std::string> layouts;
  layouts.reserve(kPresetNames.size() + 1);
  for (const std::string_view name : kPresetNames) layouts.push_back(preset_named(name)->text);
  layouts.emplace_back(
      "movers-floor = 1e4\n[alerts]\nmove-percent = 2.5\nhalts = false\n[[pane]]\nview = 'ladder'\nsymbol = 'ABC'\n"
      "at = [0, 0, 6, 6]\n[[pane]]\nview = 'map'\narea = 'market-value'\nwatchlist = true\nat = [6, 0, 6, 6]\n");
  const std::string key(64, 'a');
  const std::string grid =
      "strategy = 'spread'\nthreshold = { from = 0.5, to = 5, step = 0.5 }\nlookback = [5, 9]\n"
      "shares = 100\nlatency_us = 1e2\nfee = 0.003\n";
  return {
      text_target("layouts", {draw_layout}, layouts),
      text_target(
          "watchlists", {read_watchlist, read_closes, read_reference, read_map},
          {"ABC\r\nbrk.a # a note\r\n", "ABC, DEF; GHI", "sep=;\nName;Symbol;Close\n\"A, \"\"B\"\"\";ABC;12,5\n",
           "Symbol,Sector,Market Cap\nABC,Energy,$1.5B\n", "symbol,close\nABC,\"$1,234.50\"\n",
           "venue\tsymbol\tname\n*\tBRK A\tBRK.A\n"}),
      text_target("configs", {read_config, read_grid, read_login, read_key, read_allow_list},
                  {"from = [':1', \":2\"]\nspeed = 1.5\nheadless = true\n[[venues]]\nvenue = 'A'\ndepth = 0x10\n", grid,
                   "user = 'DESK'\nsession = A1\npassword = secret\n", "# desks\nread " + key + " a desk\n", key})};
}

}  // namespace depthwall::test
