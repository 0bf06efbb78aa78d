#include "wall/panels/lead.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "common/service/log.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall {
namespace {

using Kind = PanelMessage::Kind;

constexpr std::size_t kFollowersMax = 63;
constexpr Nanos kBeatInterval = 100 * kMillisecond;
constexpr Nanos kSilenceMax = 5 * kSecond;

Meter& followers_gauge(Metrics& metrics, const std::string& link) {
  return metrics.gauge("panel_followers", "Panels that follow this one.", {{"link", link}});
}

}  // namespace

Lead::Lead(std::unique_ptr<Transport> transport, FrameStore store, bool offers_nccl, bool needs_tokens,
           Metrics& metrics)
    : transport_(std::move(transport)),
      store_(std::move(store)),
      offers_nccl_(offers_nccl),
      needs_tokens_(needs_tokens),
      by_ucx_(followers_gauge(metrics, "ucx")),
      by_nccl_(followers_gauge(metrics, "nccl")),
      late_(metrics.counter("panel_frames_late_total", "For each follower, frames presented without it.")) {}

void Lead::hear(Follower& follower, const PanelMessage& message) {
  if (message.kind == Kind::kJoin && !std::exchange(follower.has_joined, true)) {
    log_info("a panel has joined");
    beat_at_ = 0;
    if (offers_nccl_ && message.number == 1) {
      follower.nccl = open_nccl_link(store_.backend.gpu, {}, stage::kFramePrimitives * sizeof(stage::Primitive));
    }
  }
  if (message.kind == Kind::kNcclReady) follower.takes_nccl = follower.nccl != nullptr;
  if (message.kind == Kind::kDrawn && message.number == follower.frame) {
    follower.is_drawing = false;
    follower.is_prompt = message.spent < kPanelWait / 2;
  }
}

bool Lead::admits(const Bytes& join, Nanos now) {
  if (!needs_tokens_) return true;
  return join.size() == sizeof(PanelMessage) + sizeof(u64) &&
         tokens_.redeem(load_little<8>(&join[sizeof(PanelMessage)]), now).has_value();
}

void Lead::poll(Nanos now) {
  while (const std::optional<TransportEvent> event = transport_->poll()) {
    if (event->kind == TransportEvent::Kind::kAccepted && followers_.size() < kFollowersMax) {
      followers_[event->peer].heard_at = now;
      continue;
    }
    const auto found = followers_.find(event->peer);
    const std::optional<PanelMessage> message = PanelMessage::decode(event->message);
    if (found != followers_.end() && message && (found->second.has_joined || admits(event->message, now))) {
      found->second.heard_at = now;
      hear(found->second, *message);
      continue;
    }
    transport_->close(event->peer);
    if (event->kind == TransportEvent::Kind::kAccepted) {
      log_warning("a panel was refused: at most {} may follow one", kFollowersMax);
    } else if (followers_.erase(event->peer) == 1) {
      const bool has_left = event->kind == TransportEvent::Kind::kClosed;
      log_warning("{}", has_left ? "a panel has left" : "a panel was refused: its token or its message is not valid");
    }
  }
}

// False when it has been silent for too long.
bool Lead::tend(PeerId peer, Follower& follower, Nanos now) {
  const NcclLink::Phase phase = follower.nccl ? follower.nccl->phase() : NcclLink::Phase::kLoading;
  if (phase == NcclLink::Phase::kFailed) {
    log_warning("a panel's frames go over UCX, because NCCL failed: {}", follower.nccl->problem());
    follower.nccl.reset();
    follower.takes_nccl = false;
  } else if (phase != NcclLink::Phase::kLoading && !std::exchange(follower.has_offer, true)) {
    transport_->send(peer, PanelMessage{Kind::kNcclOffer}.encode(follower.nccl->id()));
  }
  if (now >= beat_at_ && follower.has_joined) transport_->send(peer, PanelMessage{Kind::kBeat}.encode());
  if (follower.has_joined && !follower.is_drawing) follower.heard_at = now;
  if (now - follower.heard_at < kSilenceMax) return true;
  log_warning("a panel has not answered for {} s, and is dropped", kSilenceMax / kSecond);
  transport_->close(peer);
  return false;
}

void Lead::step(Nanos now) {
  poll(now);
  for (auto at = followers_.begin(); at != followers_.end();) {
    at = tend(at->first, at->second, now) ? std::next(at) : followers_.erase(at);
  }
  if (now >= beat_at_) beat_at_ = now + kBeatInterval;
  by_nccl_.set(std::ranges::count_if(followers_, [](const auto& entry) { return entry.second.takes_nccl; }));
  by_ucx_.set(followers_.size() - by_nccl_.value());
}

void Lead::wait_while(const std::function<bool(PeerId, const Follower&)>& holds_up) {
  const auto is_awaited = [&](const auto& entry) {
    return entry.second.is_prompt && holds_up(entry.first, entry.second);
  };
  const Nanos deadline = steady_now() + patience_;
  for (poll(steady_now()); std::ranges::any_of(followers_, is_awaited) && steady_now() < deadline; poll(steady_now())) {
    std::this_thread::yield();
  }
  patience_ = deadline - steady_now();
}

void Lead::broadcast(const PanelFrame& frame) {
  step(steady_now());
  frame_ = frame.number;
  patience_ = kPanelWait;
  const ByteView overlay(reinterpret_cast<const u8*>(frame.overlay.primitives.data()),
                         frame.overlay.primitives.size() * sizeof(stage::Primitive));
  PanelMessage message{.number = frame.number,
                       .shape = frame.shape,
                       .overlay_primitives = static_cast<u32>(frame.overlay.primitives.size()),
                       .overlay_shapes = frame.overlay.shapes};
  const std::size_t bytes = frame.shape.bytes();
  std::shared_ptr<Bytes> whole;
  for (auto& [peer, follower] : followers_) {
    if (!follower.has_joined || follower.is_drawing) continue;
    follower.is_drawing = true;
    follower.frame = frame.number;
    if (follower.takes_nccl && follower.nccl->phase() == NcclLink::Phase::kIdle) {
      message.kind = Kind::kFrameByNccl;
      transport_->send(peer, message.encode(overlay));
      follower.nccl->send(store_.primitives, bytes);
      continue;
    }
    if (!whole) {
      message.kind = Kind::kFrame;
      whole = message.encode(overlay, bytes);
      store_.read(whole->data() + whole->size() - bytes, bytes);
    }
    transport_->send(peer, whole);
  }
  // UCX sends only while it is polled, and NCCL's kernel would take turns with the draw.
  wait_while([&](PeerId peer, const Follower& follower) {
    return transport_->backlog(peer) > 0 || (follower.takes_nccl && follower.nccl->phase() == NcclLink::Phase::kBusy);
  });
}

void Lead::show() {
  wait_while([](PeerId /*peer*/, const Follower& follower) { return follower.is_drawing; });
  for (auto& [peer, follower] : followers_) {
    if (!follower.has_joined) continue;
    if (follower.frame == frame_) transport_->send(peer, PanelMessage{.kind = Kind::kShow, .number = frame_}.encode());
    if (follower.is_drawing || follower.frame != frame_) late_.add();
    if (follower.is_drawing) follower.is_prompt = false;
  }
}

void Lead::hand_over(bool has_changed, const std::function<std::string()>& make) {
  std::shared_ptr<Bytes> message;
  for (auto& [peer, follower] : followers_) {
    if (has_changed) follower.has_handover = false;
    if (!follower.has_joined || transport_->backlog(peer) > 0 || std::exchange(follower.has_handover, true)) continue;
    if (!message) {
      const std::string body = make();
      message = PanelMessage{Kind::kHandover}.encode({reinterpret_cast<const u8*>(body.data()), body.size()});
    }
    transport_->send(peer, message);
  }
}

void Lead::dismiss_all() {
  poll(steady_now());
  for (const auto& [peer, follower] : followers_) transport_->close(peer);
  followers_.clear();
  by_ucx_.set(0);
  by_nccl_.set(0);
}

}  // namespace depthwall
