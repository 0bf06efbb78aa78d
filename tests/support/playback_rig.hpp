// A replay on a board without OpenGL, on a clock that the test moves, and the same file read to one time beside it.
#pragma once

#include <thread>

#include "node/local_venue.hpp"
#include "tests/support/process.hpp"
#include "tests/support/staging.hpp"
#include "tools/replay/file_playback.hpp"

namespace depthwall::test {

inline replay::ReplayFile replay_file(const std::string& path, const std::string& venue = "ONE") {
  return {venue, {.path = path, .engine = {.orders_max = 20'000, .levels_max = 20'000, .ring_bytes = 1 << 20}}};
}

struct MarketRig : Staging {
  MarketRig() : Staging(Backend{}) {
    board.use_layout(parse_layout(R"(minutes = 1
        pane = [{view = "candles", count = 2, beside = "ladder", at = [0, 0, 8, 12]},
                {view = "active", at = [8, 0, 4, 8]}, {view = "heatmap", at = [8, 8, 4, 4]}])",
                                  "test"));
  }

  void refresh() {
    board.refresh(now);
    market.ask_for(board.market().interest());
  }

  // The ladders, the candles and the list, without the words that tell a still from a replay.
  std::pair<std::string, std::vector<stage::Primitive>> books() {
    const Drawn drawn = draw();
    const auto counts = [](int x, int y) { return y > 150 && (x < 1270 || y < 700); };
    std::string text;
    for (const Word& word : drawn.words()) {
      if (counts(word.box.left, word.box.top) && word.text != "CLOSED") text += word.text + " ";
    }
    std::vector<stage::Primitive> shapes = drawn.shapes;
    std::erase_if(shapes, [&](const auto& shape) { return !counts(shape.x0, shape.y0) || shape.y0 > 540; });
    return {text, shapes};
  }

  [[nodiscard]] const VenueInfo& info(std::size_t place = 0) { return board.market().infos()[place]; }
  [[nodiscard]] std::unique_ptr<SymbolTrack::Past> past() {
    draw();
    return std::make_unique<SymbolTrack::Past>(board.market().tracks().at(0)->past());
  }

  Metrics metrics;
  Aggregator market{board.market(), metrics};
};

// As --at reads it.
struct StillRig : MarketRig {
  StillRig(const replay::ReplayFile& file, Nanos instant, const std::vector<std::string>& symbols) {
    EngineConfig engine = file.capture.engine;
    engine.until = kNever;
    board.show(symbols);
    venue = std::make_unique<LocalVenue>(file.venue, file.capture.open(), Backend{}, engine, metrics);
    venue->stop_at({.time_of_day = new_york_time_of_day(instant)});
    while (!venue->ingest().finished()) venue->step(market, now);
    for (int pass = 0; pass < 2; ++pass) {
      now += kSecond;
      venue->ask_for(market.interest());
      while (venue->step(market, now) > 0) {
      }
      refresh();
    }
  }

  std::unique_ptr<LocalVenue> venue;
};

struct PlaybackRig : MarketRig {
  explicit PlaybackRig(const std::vector<replay::ReplayFile>& files, const std::optional<TypedTime>& start = {})
      : playback(opened(files), Backend{}, 1, start) {
    playback.set_paused(true);
    run_until([&] { return playback.position().last != 0 || files[0].is_pipe; });
    rest();
  }

  static std::vector<replay::OpenedFile> opened(const std::vector<replay::ReplayFile>& files) {
    std::vector<replay::OpenedFile> all;
    all.reserve(files.size());
    for (const replay::ReplayFile& file : files) all.push_back({file, file.capture.open()});
    return all;
  }

  int step() {
    const int work = playback.step(board, market, now += 100 * kMicrosecond);
    refresh();
    return work;
  }

  // The clock stands while other threads work.
  void run_until(const std::function<bool()>& condition) {
    for (const Nanos deadline = steady_now() + kPatience; !condition();) {
      if (steady_now() > deadline) throw std::runtime_error("the replay never got there");
      if (step() != 0) continue;
      now -= 100 * kMicrosecond;
      std::this_thread::yield();
    }
  }

  // Until it has nothing to do at this time.
  void rest() {
    run_until([&] { return !playback.position().is_seeking; });
    for (int idle = 0; idle < 3;) idle = step() == 0 ? idle + 1 : 0;
  }

  void seek(Nanos instant) {
    playback.seek(instant);
    rest();
  }

  void wait(Nanos span) {
    now += span;
    rest();
  }

  replay::FilePlayback playback;
};

}  // namespace depthwall::test
