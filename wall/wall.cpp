#include "wall/wall.hpp"

#include "common/gpu/resident_kernel.hpp"
#include "wall/layout/overlay.hpp"
#include "wall/panels/handover.hpp"

namespace depthwall {
namespace {

constexpr Nanos kTendInterval = 20 * kMillisecond;
constexpr Nanos kPanelPoll = 50 * kMicrosecond;

std::unique_ptr<Surface> open_surface(const WallConfig& config, const Backend& backend) {
  const GpuPause pause;
  const Size size = config.viewport ? config.viewport->size : config.canvas;
  return config.headless ? open_headless(size, backend) : open_window(size, config.window);
}

Nanos deadline_after(Nanos duration) { return duration == kNever ? kNever : steady_now() + duration; }
void nap(Nanos span) { std::this_thread::sleep_for(std::chrono::nanoseconds(span)); }

}  // namespace

Wall::Wall(const WallConfig& config, const Backend& backend, Metrics& metrics)
    : config_(config),
      stager_(stage::make_stager(backend)),
      selection_(board_, config.selection),
      market_(board_.market(), metrics),
      surface_(open_surface(config, backend)),
      vertices_(backend, stage::kFramePrimitives, config.share_vertices),
      renderer_(vertices_.name()),
      meters_(metrics),
      frame_number_(metrics.gauge("frame_number", "The last frame presented. The panels of a wall agree on it.")),
      canvas_(config.canvas) {
  board_.expect(config.display.sheet_for(canvas_));
  market_.ask_for(board_.market().interest());
  if (config.web) web_ = std::make_unique<WebServer>(*config.web, FrameStore{backend, vertices_.primitives()}, metrics);
  if (!config.listen) return;
  const Address& own = remote_.emplace(*config.listen, config.access).address();
  if (!config.panels.peers.empty())
    panels_ = std::make_unique<PanelGroup>(config.panels, own, config.access.keys, canvas_,
                                           FrameStore{backend, vertices_.primitives()}, metrics);
  log_info("the wall takes ctl on {}", own.text());
}

void Wall::refresh(Nanos now) {
  board_.refresh(now);
  market_.ask_for(board_.market().interest());
}

// Before a picture that is asked for. A symbol that has just been chosen gets its depth a round trip later.
void Wall::await_depth() {
  for (const Nanos deadline = steady_now() + kSecond; steady_now() < deadline; nap(kMillisecond)) {
    const std::unique_lock turn = threads_.take_turn();
    refresh(steady_now());
    if (board_.market().has_depth()) return board_.market().record();
  }
}

void Wall::render() {
  std::optional<GpuPause> pause;
  if (config_.parks) pause.emplace();
  vertices_.flush(frame_.shape);
  renderer_.draw(frame_.shape, frame_.overlay, config_.viewport.value_or(Viewport{0, 0, canvas_}));
}

void Wall::present() {
  surface_->present(renderer_.framebuffer(), config_.viewport ? config_.viewport->size : canvas_);
  frame_number_.set(frame_.number);
}

void Wall::draw_own_frame(Nanos now, bool is_last) {
  const bool frozen = keyboard_.paused_at() && keyboard_.paused_at() == frozen_at_;
  if (!frozen && config_.follows_window) canvas_ = surface_->size();
  std::vector<Receipt> receipts;
  for (std::optional<stage::FrameShape> shape; !shape;) {
    std::unique_lock turn = threads_.take_turn();
    if (!frozen) {
      const Playback* playback = config_.playback;
      is_paused_ = keyboard_.paused_at() || (playback != nullptr && playback->position().is_paused);
      const bool has_bar = playback != nullptr && !config_.headless && !config_.window.kiosk;
      const Board::Remarks remarks{still_,  is_paused_, meters_.pace(), market_.unreached(), meters_.latency_ms(),
                                   is_last, has_bar};
      board_.compose(config_.display.sheet_for(canvas_), remarks, {vertices_.primitives(), stage::kFramePrimitives},
                     now);
    }
    market_.ask_for(board_.market().interest());
    receipts = board_.market().take_receipts();
    turn.unlock();
    if (frozen) break;
    shape = board_.stage();
    frame_.shape = shape.value_or(stage::FrameShape{});
    frozen_at_ = keyboard_.paused_at();
  }
  if (frozen || still_) receipts.clear();
  {
    std::unique_lock<std::mutex> turn;
    if (pointer_.is_in_window() || config_.playback != nullptr) turn = threads_.take_turn();
    frame_.overlay = draw_overlay(keyboard_, pointer_, board_, now);
  }
  ++frame_.number;
  if (panels_) panels_->lead().broadcast(frame_);
  const Nanos staged = steady_now();

  render();
  if (panels_) panels_->lead().show();
  const FrameMeters::Times times{now, staged, steady_now(), unix_now()};
  meters_.record(times, receipts, frozen ? 0 : frame_.shape.dropped);
  if (config_.on_frame) config_.on_frame(times, receipts);
  present();
  if (web_) web_->offer(frame_, canvas_, now);
}

void Wall::draw_leads_frame(Follower& follower, Nanos now) {
  std::optional<PanelFrame> frame = follower.next_frame(now);
  if (!frame) return nap(kPanelPoll);
  frame_ = std::move(*frame);
  frozen_at_.reset();
  const Nanos staged = steady_now();
  render();
  if (web_) web_->offer(frame_, canvas_, now);
  follower.drawn();
  meters_.record({now, staged, steady_now(), unix_now()}, {}, frame_.shape.dropped);
  present();
}

// A follower keeps its own record of the market all along, so that it can take the lead at once.
void Wall::tend_panels(Nanos now) {
  panels_->step(now);
  const std::unique_lock turn = threads_.take_turn();
  if (Follower* own = follower()) {
    if (const Bytes handover = own->take_handover(); !handover.empty()) {
      take_handover(handover, board_, selection_);
      copies_choice_ = true;
    }
    board_.market().take_receipts();
    keyboard_.thaw();
    return;
  }
  if (std::exchange(copies_choice_, false)) board_.copy_choice({});
  const std::string key = handover_key(board_, selection_);
  panels_->lead().hand_over(std::exchange(handover_key_, key) != key,
                            [&] { return write_handover(board_, selection_); });
}

bool Wall::take_input(Nanos now) {
  const std::vector<InputEvent> events = surface_->take_input();
  if (events.empty() || follower() != nullptr) return false;
  const Viewport viewport = config_.viewport.value_or(Viewport{});
  const std::unique_lock turn = threads_.take_turn();
  for (InputEvent event : events) {
    event.x += viewport.x;
    event.y += viewport.y;
    event.kind == InputEvent::Kind::kKey ? keyboard_.press(event.key, now) : pointer_.take(event);
  }
  return true;
}

void Wall::tend(Nanos now) {
  {
    const std::unique_lock turn = threads_.take_turn();
    selection_.step(now);
    refresh(now);
    past_heat_.step(board_.market());
  }
  if (panels_) tend_panels(now);
  // Bounded, so that requests cannot hold up the picture; every other panel may be asking.
  for (std::size_t turns = 0; remote_ && turns <= config_.panels.peers.size(); ++turns) {
    if (!remote_->serve_one([this](const control::Request& request) { return answer(request); })) break;
  }
}

bool Wall::is_closing() const {
  return stop_requested() || surface_->was_closed() || closing_.load(std::memory_order_relaxed);
}

void Wall::with_threads(const Step& feed, const std::function<void()>& work) {
  threads_.start(feed);
  try {
    work();
  } catch (...) {
    threads_.finish();  // The feed borrows from the caller.
    throw;
  }
  threads_.finish();
}

void Wall::run(Nanos duration, const Step& feed) {
  advanced_at_.store(steady_now(), std::memory_order_relaxed);
  board_.go_live();
  with_threads(feed, [&] {
    FramePacer pacer(config_.frames_per_second, config_.backlog_max);
    const Nanos deadline = deadline_after(duration);
    Nanos tend_at = 0;
    for (Nanos now = steady_now(); now < deadline && !is_closing(); now = steady_now()) {
      advanced_at_.store(now, std::memory_order_relaxed);
      if (Follower* own = follower()) {
        draw_leads_frame(*own, now);
        pacer.restart();
      } else if (now < pacer.next_frame_at()) {
        nap(std::min(pacer.next_frame_at() - now, kTendInterval));
        if (steady_now() >= pacer.next_frame_at()) continue;  // Ranking would delay the frame.
      } else if (pacer.begin_frame(now, threads_.backlog())) {
        take_input(now);
        draw_own_frame(now);
        pacer.end_frame(steady_now());
      }
      meters_.set_skipped(pacer.skipped());
      if (now < tend_at) continue;
      tend_at = now + kTendInterval;
      take_input(steady_now());
      tend(steady_now());
    }
    {
      const std::unique_lock turn = threads_.take_turn();
      board_.reconsider();
    }
    await_depth();
  });
  board_.refresh(steady_now());
  selection_.log_unknown();
  if (follower() == nullptr) draw_own_frame(steady_now(), true);  // A screenshot then shows all that was received.
}

void Wall::draw_still() {
  still_ = true;
  draw_own_frame(steady_now());
  selection_.log_unknown();
}

void Wall::linger(Nanos duration, const Step& feed) {
  with_threads(feed, [&] {
    Nanos draw_at = 0;
    for (const Nanos deadline = deadline_after(duration); steady_now() < deadline && !is_closing();) {
      // Drawn again now and then, in case the window was uncovered or resized.
      const Nanos now = steady_now();
      const bool has_input = take_input(now);
      tend(now);
      if (has_input || now >= draw_at) {
        await_depth();
        draw_own_frame(now);
        draw_at = now + kSecond / 4;
      }
      nap(kTendInterval);
    }
  });
}

Screenshot Wall::screenshot() const {
  const GpuPause pause;
  return renderer_.screenshot();
}

std::string Wall::describe() const {
  return fmt::format("{} on {}; vertex buffer {}", config_.headless ? "headless" : "in a window", Renderer::device(),
                     vertices_.path());
}

}  // namespace depthwall
