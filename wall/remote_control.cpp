// The wall's answers to `ctl` and to its other panels.
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "wall/wall.hpp"

namespace depthwall {

// Throws Failure, having changed nothing, for an unknown symbol or a faulty layout.
void Wall::steer(const control::WallRequest& request) {
  std::optional<Layout> layout;
  if (!request.layout_toml().empty()) {
    layout = parse_layout(request.layout_toml(), request.layout());
  } else if (const Layout* preset = preset_named(request.layout())) {
    layout = *preset;
  } else if (!request.layout().empty()) {
    throw Failure("unknown layout '{}'", printable(request.layout()));
  }
  const std::unique_lock turn = threads_.take_turn();
  board_.refresh(steady_now());
  if (request.change_symbols()) selection_.override_with({request.symbols().begin(), request.symbols().end()});
  if (request.change_layout()) selection_.override_layout(std::move(layout));
  if (request.change_symbols() || request.change_layout()) keyboard_.thaw();
}

void Wall::check_role(const control::Request& request) {
  if (!remote_) return;
  const Caller& caller = remote_->caller();
  if (request.has_panel() && config_.access.keys && !remote_->has_own_key(caller)) {
    throw Failure("the panels of a wall share one --key");
  }
  if (!request.wall().change_symbols() && !request.wall().change_layout()) return;
  const bool may_steer = remote_->role_of(caller) == Role::kControl;
  remote_->log(caller, may_steer ? "steers the wall" : "may not steer the wall", !may_steer);
  if (!may_steer) throw Failure("this key may only read; steering needs `control` in the wall's --allow list");
}

control::Reply Wall::answer(const control::Request& request) {
  control::Reply reply;
  try {
    check_role(request);
    if (request.has_panel() && panels_) {
      *reply.mutable_panel() = panels_->describe(steady_now());
      return reply;
    }
    if (request.has_panel()) throw Failure("it was started without --peer");
    if (!request.has_wall()) throw Failure("this is a wall, which answers only `ctl`");
    if (follower() == nullptr) steer(request.wall());
  } catch (const Failure& refusal) {
    reply.set_error(refusal.what());
    return reply;
  }
  control::Wall& wall = *reply.mutable_wall();
  if (follower() == nullptr) {
    await_depth();
    draw_own_frame(steady_now());
  } else {
    wall.set_lead(panels_->lead_address().text());
  }
  if (request.wall().screenshot()) {
    Screenshot shot = screenshot();
    wall.set_width(shot.size.width);
    wall.set_height(shot.size.height);
    wall.set_rgb(std::move(shot.rgb));
  }
  wall.set_paused(is_paused_);
  wall.set_frame(frame_.number);
  wall.set_layout(board_.layout_name());
  for (const std::string& symbol : board_.shown()) wall.add_symbols(symbol);
  return reply;
}

}  // namespace depthwall
