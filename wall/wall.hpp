// The wall: an aggregator of its own that a background thread feeds, and a paced loop that draws what it holds.
#pragma once

#include "aggregator/aggregator.hpp"
#include "common/service/run_loop.hpp"
#include "wall/board.hpp"
#include "wall/renderer.hpp"
#include "wall/vertex_buffer.hpp"

namespace depthwall {

struct WallConfig {
  Size canvas{1920, 1080};
  std::optional<Viewport> viewport;
  bool follows_window = false;  // The canvas takes the window's size.
  bool headless = false;
  bool vsync = false;
  bool share_vertices = true;
  u32 frames_per_second = 60;
  std::vector<std::string> symbols;
};

// Use it on the thread that made it, which holds the OpenGL context.
class Wall {
 public:
  Wall(const WallConfig& config, const Backend& backend, Metrics& metrics);

  // Not while run() is in progress, except from its `feed`.
  Aggregator& market() { return market_; }

  // Draws until a stop is requested, the window closes or `duration` has passed. `feed` runs on the background thread.
  void run(Nanos duration, const Step& feed);

  // Ends run() after one more frame. Any thread.
  void close() { closing_.store(true, std::memory_order_relaxed); }

  // Draws the market as it stands, without measured rates.
  void draw_still();

  // Keeps the last picture in the window.
  void linger(Nanos duration);

  void save_png(const std::string& path) const { renderer_.save_png(path); }

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string summary() const;

 private:
  struct PaceWindow {
    Nanos since = 0;
    u64 frames = 0;
    u64 timed_frames = 0;
    Nanos latency_sum = 0;
  };

  [[nodiscard]] bool is_closing() const;
  void draw_frame(Nanos now, bool still);
  void update_pace_label(Nanos now);

  WallConfig config_;
  std::unique_ptr<Surface> surface_;
  VertexBuffer vertices_;
  Renderer renderer_;
  std::unique_ptr<stage::Stager> stager_;

  std::mutex market_mutex_;  // Guards the stager and the next two.
  Board board_;
  Aggregator market_;
  std::atomic<bool> frame_waiting_{false};
  std::atomic<bool> closing_{false};

  Size drawn_{};
  PaceWindow pace_;
  stage::Label pace_label_;
  Meter& frames_;
  Meter& skipped_;
  Meter& marks_dropped_;
  Histogram& ingest_to_pixel_;
  Histogram& stage_latency_;
  Histogram& draw_latency_;
};

}  // namespace depthwall
