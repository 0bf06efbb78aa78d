// A following panel's side: puts the lead's frames into the vertex buffer, and waits for the word to present each.
#pragma once

#include <utility>

#include "common/link/transport.hpp"
#include "wall/panels/nccl_link.hpp"
#include "wall/panels/panel_message.hpp"

namespace depthwall {

class Follower {
 public:
  // A frame that stands for longer than this could be shown as live when it is not.
  static constexpr Nanos kSilenceMax = 750 * kMillisecond;

  Follower(std::unique_ptr<Transport> transport, const Address& link, u64 token, FrameStore store, bool asks_for_nccl,
           Nanos now);

  // True from when the lead first answers.
  bool is_joined(Nanos now);

  // The next frame, once it lies in the vertex buffer. Draw it, then call drawn().
  std::optional<PanelFrame> next_frame(Nanos now);

  // Returns when the lead says to present it, or has failed to for kPanelWait.
  void drawn();

  // A control::Handover, or nothing.
  Bytes take_handover() { return std::exchange(handover_, {}); }

  // Empty while the lead is there.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] bool blames_nccl() const { return blames_nccl_; }

 private:
  void poll(Nanos now);
  void hear(const PanelMessage& message, ByteView body);
  void tend_nccl(Nanos now);

  std::unique_ptr<Transport> transport_;
  PeerId lead_;
  FrameStore store_;
  bool asks_for_nccl_;
  std::unique_ptr<NcclLink> nccl_;
  bool takes_nccl_ = false;
  bool blames_nccl_ = false;
  PanelFrame frame_;
  bool has_frame_ = false;
  bool awaits_nccl_ = false;
  Nanos frame_heard_at_ = 0;
  u64 shown_ = 0;
  Nanos heard_at_;
  bool is_joined_ = false;
  Bytes handover_;
  std::string problem_;
};

}  // namespace depthwall
