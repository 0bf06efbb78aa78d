// The wall: an aggregator of its own that a background thread feeds, and a paced loop that draws what it holds.
#pragma once

#include "aggregator/aggregator.hpp"
#include "common/service/run_loop.hpp"
#include "wall/desk.hpp"
#include "wall/frame_pacer.hpp"
#include "wall/renderer.hpp"
#include "wall/selection.hpp"
#include "wall/vertex_buffer.hpp"

namespace depthwall {

struct WallConfig {
  Size canvas{1920, 1080};
  std::optional<Viewport> viewport;
  bool follows_window = false;  // The canvas takes the window's size.
  bool headless = false;
  WindowConfig window;
  bool share_vertices = true;
  u32 frames_per_second = 60;
  u32 backlog_max = FramePacer::kBacklogDefault;
  std::vector<std::string> symbols;
  std::string watchlist;
  std::optional<Address> listen;

  // For benchmarks.
  bool parks = true;  // Resident kernels leave the GPU for each draw.
  std::function<void(const FrameMeters::Times&, std::span<const Receipt>)> on_frame;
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

  // Keeps the still picture in the window.
  void linger(Nanos duration);

  [[nodiscard]] Screenshot screenshot() const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string summary() const { return meters_.summary(); }

 private:
  // What the vertex buffer holds.
  struct Staged {
    Size canvas;
    u32 marks;
    std::optional<Nanos> paused_at;
  };

  [[nodiscard]] bool is_closing() const;
  std::unique_lock<std::mutex> lock_market();

  // Handles keys, `ctl` and the watchlist. True when a key was pressed.
  bool take_input(Nanos now);
  control::Reply answer(const control::Request& request);

  u32 stage_frame(Nanos now);
  void draw_frame(Nanos now);

  WallConfig config_;
  std::unique_ptr<Surface> surface_;
  VertexBuffer vertices_;
  Renderer renderer_;
  std::unique_ptr<stage::Stager> stager_;

  std::mutex market_mutex_;  // Guards the stager and the board, and so every call to the next three that uses them.
  Board board_;
  Aggregator market_;
  Selection selection_;
  Desk desk_;
  std::atomic<bool> frame_waiting_{false};
  std::atomic<bool> closing_{false};

  std::optional<ControlListener> remote_;
  FrameMeters meters_;
  Staged staged_{};
  bool still_ = false;
};

}  // namespace depthwall
