// The wall: an aggregator of its own that background threads feed, and a paced loop that draws what it holds.
#pragma once

#include "kernels/stage/stager.hpp"
#include "wall/input/pointer.hpp"
#include "wall/layout/display.hpp"
#include "wall/market_threads.hpp"
#include "wall/panels/panel_group.hpp"
#include "wall/past/past_heat.hpp"
#include "wall/render/frame_pacer.hpp"
#include "wall/render/vertex_buffer.hpp"
#include "wall/web/web_server.hpp"

namespace depthwall {

struct WallConfig {
  Size canvas{1920, 1080};
  std::optional<Viewport> viewport;
  Display display;
  bool follows_window = false;  // The canvas takes the window's size.
  bool headless = false;
  WindowConfig window;
  bool share_vertices = true;
  u32 frames_per_second = 60;
  u32 backlog_max = FramePacer::kBacklogDefault;
  SelectionConfig selection;
  std::optional<Address> listen;
  Access access;
  PastHeat::Servers history_from;
  ArchivedHeat archived_heat;    // Empty without files to read.
  Playback* playback = nullptr;  // For a replay that is not a still. It must outlast the wall.
  PanelConfig panels;            // With any peers, it needs `listen`.
  std::optional<WebConfig> web;

  // For benchmarks.
  bool parks = true;  // Resident kernels leave the GPU for each draw.
  std::function<void(const FrameMeters::Times&, std::span<const Receipt>)> on_frame;
};

// Use it on the thread that made it, which holds the OpenGL context.
class Wall {
 public:
  Wall(const WallConfig& config, const Backend& backend, Metrics& metrics);

  // Not while run() is in progress, though its `feed` may pass the market updates and ask whether it is ready.
  Aggregator& market() { return market_; }
  Board& board() { return board_; }

  // Draws until a stop is requested, the window closes or `duration` has passed. `feed` runs in the background.
  void run(Nanos duration, const Step& feed);

  // When run() last came round its loop. Any thread.
  [[nodiscard]] Nanos advanced_at() const { return advanced_at_.load(std::memory_order_relaxed); }

  // Ends run() after one more frame. Any thread.
  void close() { closing_.store(true, std::memory_order_relaxed); }

  // Brings the board up to date between frames, and asks for the depth that it needs. Not while run() is in progress.
  void refresh(Nanos now);

  // Draws the market as it stands, without measured rates. Not while run() is in progress.
  void draw_still();

  // Keeps the still picture in the window. `feed` fetches the depth of other symbols that are asked for.
  void linger(Nanos duration, const Step& feed);

  [[nodiscard]] Screenshot screenshot() const;

  // Null without `web`.
  [[nodiscard]] const WebServer* web() const { return web_.get(); }

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string summary() const { return meters_.summary(); }

 private:
  [[nodiscard]] bool is_closing() const;
  [[nodiscard]] Follower* follower() { return panels_ ? panels_->follower() : nullptr; }

  // The keyboard's and the mouse's. True when there was any.
  bool take_input(Nanos now);
  // Sees to `ctl`, followed files, rankings and the other panels.
  void tend(Nanos now);
  void tend_panels(Nanos now);

  // In remote_control.cpp.
  control::Reply answer(const control::Request& request);
  void check_role(const control::Request& request);
  void steer(const control::WallRequest& request);

  void draw_own_frame(Nanos now, bool is_last = false);
  void with_threads(const Step& feed, const std::function<void()>& work);
  void draw_leads_frame(Follower& follower, Nanos now);
  void await_depth();
  void render();
  void present();

  WallConfig config_;
  std::unique_ptr<stage::Stager> stager_;
  Board board_{*stager_, config_.archived_heat};
  Selection selection_;
  Keyboard keyboard_{board_, selection_, config_.playback};
  Pointer pointer_{board_, keyboard_, config_.playback};
  Aggregator market_;
  PastHeat past_heat_{config_.history_from};

  std::unique_ptr<Surface> surface_;
  VertexBuffer vertices_;
  Renderer renderer_;
  FrameMeters meters_;
  Meter& frame_number_;

  PanelFrame frame_;  // What the vertex buffer holds.
  Size canvas_;
  std::optional<Nanos> frozen_at_;
  bool still_ = false;
  bool is_paused_ = false;  // The last picture was, or its replay.

  std::optional<ControlListener> remote_;
  std::unique_ptr<PanelGroup> panels_;
  std::unique_ptr<WebServer> web_;
  std::string handover_key_;
  bool copies_choice_ = false;
  std::atomic<bool> closing_{false};
  std::atomic<Nanos> advanced_at_{0};
  MarketThreads threads_{market_};  // The board, the selection and the keyboard are used during a turn.
};

}  // namespace depthwall
