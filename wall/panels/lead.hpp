// The lead panel's side: sends each staged frame to its followers, and tells them when all have drawn it.
#pragma once

#include <functional>
#include <map>

#include "common/base/metrics.hpp"
#include "common/link/tokens.hpp"
#include "common/link/transport.hpp"
#include "wall/panels/nccl_link.hpp"
#include "wall/panels/panel_message.hpp"

namespace depthwall {

class Lead {
 public:
  Lead(std::unique_ptr<Transport> transport, FrameStore store, bool offers_nccl, bool needs_tokens, Metrics& metrics);

  u64 issue_token(Nanos now) { return tokens_.issue(true, now); }

  // Call between frames.
  void step(Nanos now);

  // Call before drawing the frame, and show() before presenting it. Both wait, up to kPanelWait in all.
  void broadcast(const PanelFrame& frame);
  void show();

  // Those who joined since the last one need it; with `has_changed`, all do.
  void hand_over(bool has_changed, const std::function<std::string()>& make);

  void dismiss_all();

  [[nodiscard]] bool has_followers() const { return !followers_.empty(); }
  [[nodiscard]] u16 port() const { return transport_->listening_port(); }

 private:
  struct Follower {
    Nanos heard_at = 0;
    bool has_joined = false;
    bool has_handover = false;
    bool is_prompt = false;
    bool is_drawing = false;
    u64 frame = 0;  // The last sent.
    std::unique_ptr<NcclLink> nccl;
    bool has_offer = false;
    bool takes_nccl = false;
  };

  void poll(Nanos now);
  bool admits(const Bytes& join, Nanos now);
  void hear(Follower& follower, const PanelMessage& message);
  [[nodiscard]] bool tend(PeerId peer, Follower& follower, Nanos now);
  void wait_while(const std::function<bool(PeerId, const Follower&)>& holds_up);

  std::unique_ptr<Transport> transport_;
  FrameStore store_;
  bool offers_nccl_;
  bool needs_tokens_;
  Tokens<bool> tokens_;
  std::map<PeerId, Follower> followers_;
  u64 frame_ = 0;
  Nanos patience_ = 0;  // What is left of this frame's.
  Nanos beat_at_ = 0;
  Meter& by_ucx_;
  Meter& by_nccl_;
  Meter& late_;
};

}  // namespace depthwall
