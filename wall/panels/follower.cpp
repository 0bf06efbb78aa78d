#include "wall/panels/follower.hpp"

#include <algorithm>
#include <thread>

#include "common/service/log.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall {

using Kind = PanelMessage::Kind;

Follower::Follower(std::unique_ptr<Transport> transport, const Address& link, u64 token, FrameStore store,
                   bool asks_for_nccl, Nanos now)
    : transport_(std::move(transport)),
      lead_(transport_->connect(link)),
      store_(std::move(store)),
      asks_for_nccl_(asks_for_nccl),
      heard_at_(now) {
  const ByteView body(reinterpret_cast<const u8*>(&token), sizeof token);
  transport_->send(lead_, PanelMessage{.kind = Kind::kJoin, .number = asks_for_nccl ? 1U : 0U}.encode(body));
}

void Follower::hear(const PanelMessage& message, ByteView body) {
  if (message.kind == Kind::kShow) shown_ = message.number;
  if (message.kind == Kind::kHandover) handover_.assign(body.begin(), body.end());
  if (NcclId id{}; message.kind == Kind::kNcclOffer && asks_for_nccl_ && !nccl_ && body.size() == id.size()) {
    std::ranges::copy(body, id.begin());
    nccl_ = open_nccl_link(store_.backend.gpu, id, stage::kFramePrimitives * sizeof(stage::Primitive));
  }
  if (message.kind != Kind::kFrame && message.kind != Kind::kFrameByNccl) return;
  frame_ = {message.number,
            message.shape,
            {std::vector<stage::Primitive>(message.overlay_primitives), message.overlay_shapes}};
  const std::size_t overlay_bytes = frame_.overlay.primitives.size() * sizeof(stage::Primitive);
  std::ranges::copy(body.first(overlay_bytes), reinterpret_cast<u8*>(frame_.overlay.primitives.data()));
  frame_heard_at_ = heard_at_;
  if (message.kind == Kind::kFrame) {
    store_.write(body.subspan(overlay_bytes));
    has_frame_ = true;
  } else if (takes_nccl_ && nccl_->phase() == NcclLink::Phase::kIdle) {
    nccl_->receive(message.shape.bytes());
    awaits_nccl_ = true;
  } else {
    problem_ = "a frame came by NCCL, which is not ready";
    blames_nccl_ = true;
  }
}

void Follower::poll(Nanos now) {
  while (const std::optional<TransportEvent> event = transport_->poll()) {
    const std::optional<PanelMessage> message = PanelMessage::decode(event->message);
    if (!message) {
      problem_ = event->kind == TransportEvent::Kind::kClosed ? "the connection closed" : "it sent a malformed message";
      if (!event->cause.empty()) problem_ += fmt::format(" ({})", event->cause);
      return;
    }
    heard_at_ = now;
    is_joined_ = true;
    hear(*message, ByteView(event->message).subspan(sizeof *message));
  }
}

void Follower::tend_nccl(Nanos now) {
  const NcclLink::Phase phase = nccl_->phase();
  const bool lead_is_there = problem_.empty() && now - heard_at_ < kSilenceMax / 2;
  if (phase == NcclLink::Phase::kIdle && !std::exchange(takes_nccl_, true)) {
    log_info("frames come by NCCL");
    transport_->send(lead_, PanelMessage{Kind::kNcclReady}.encode());
  } else if (phase == NcclLink::Phase::kIdle && std::exchange(awaits_nccl_, false)) {
    nccl_->take(store_.primitives);
    has_frame_ = true;
  } else if (phase == NcclLink::Phase::kFailed && !takes_nccl_) {
    log_warning("frames come over UCX, because NCCL failed: {}", nccl_->problem());
    nccl_.reset();
  } else if (lead_is_there && awaits_nccl_ && now - frame_heard_at_ > kSilenceMax) {
    problem_ = phase == NcclLink::Phase::kFailed ? "NCCL failed: " + nccl_->problem() : "NCCL brought no frame";
    blames_nccl_ = true;
  }
}

bool Follower::is_joined(Nanos now) {
  if (!is_joined_) poll(now);
  if (!is_joined_ && problem_.empty() && now - heard_at_ > 5 * kSecond) problem_ = "no answer";
  return is_joined_;
}

std::optional<PanelFrame> Follower::next_frame(Nanos now) {
  poll(now);
  if (nccl_) tend_nccl(now);
  if (problem_.empty() && now - heard_at_ > kSilenceMax) problem_ = "it has gone silent";
  if (!problem_.empty() || !std::exchange(has_frame_, false)) return {};
  return frame_;
}

void Follower::drawn() {
  const u64 number = frame_.number;
  const Nanos now = steady_now();
  transport_->send(lead_,
                   PanelMessage{.kind = Kind::kDrawn, .number = number, .spent = now - frame_heard_at_}.encode());
  for (poll(now); shown_ < number && problem_.empty() && steady_now() < now + kPanelWait; poll(steady_now())) {
    std::this_thread::yield();
  }
}

}  // namespace depthwall
