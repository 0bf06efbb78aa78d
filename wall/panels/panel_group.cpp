#include "wall/panels/panel_group.hpp"

#include <random>

#include "common/link/encrypted_transport.hpp"
#include "common/link/link_address.hpp"
#include "common/link/link_listener.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr Nanos kGreetingInterval = 250 * kMillisecond;
constexpr Nanos kAnswerWait = 2 * kSecond;
constexpr Nanos kRefusalPause = 10 * kSecond;
constexpr Nanos kAbsenceMax = 3 * kSecond;

}  // namespace

PanelGroup::PanelGroup(const PanelConfig& config, const Address& own, const CurrentKeys& keys, Size canvas,
                       const FrameStore& store, Metrics& metrics)
    : keys_(keys),
      store_(store),
      uses_nccl_(config.uses_nccl && store.backend.is_gpu() && (!keys || config.trusts_fabric)),
      lead_(listen_for_links({own.ip, config.ucx_port}, -1, keys ? &link_keys_ : nullptr), store, uses_nccl_,
            keys != nullptr, metrics),
      leads_(
          metrics.gauge("panel_leads", "1 while this panel stages its own frames, and 0 while it follows another.")) {
  if (config.uses_nccl && store.backend.is_gpu() && !uses_nccl_) {
    log_info("panels share frames over UCX, because NCCL is not encrypted; --trusted-fabric allows it");
  }
  std::random_device random;
  self_.set_format_version(kPanelVersion);
  self_.set_started_unix_ns(unix_now());
  self_.set_id(u64{random()} << 32 | random());
  announce_link(own, lead_.port(), self_);
  self_.set_width(canvas.width);
  self_.set_height(canvas.height);
  for (const Address& address : config.peers) peers_.push_back({address});
}

PanelGroup::~PanelGroup() {
  follower_.reset();
  lead_.dismiss_all();
  await_nccl_links();
}

control::Panel PanelGroup::describe(Nanos now) {
  control::Panel panel = self_;
  panel.set_leads(!follower_);
  if (keys_ && !follower_) {
    panel.set_token(lead_.issue_token(now));
    link_keys_.issue(*panel.mutable_link_key(), now);
  }
  return panel;
}

std::string PanelGroup::objection_to(const control::Reply& reply) const {
  const control::Panel& other = reply.panel();
  if (!reply.has_panel()) return printable(reply.error());
  if (other.format_version() != kPanelVersion) return "it runs another version of the panel link";
  if (keys_ && other.leads() && !LinkKey::from(other.link_key())) return "it does not encrypt the panel link";
  if (other.width() == self_.width() && other.height() == self_.height()) return "";
  return fmt::format("its canvas is {}x{}; give every panel the same --size", other.width(), other.height());
}

void PanelGroup::greet(Peer& peer, Nanos now) {
  const std::optional<control::Reply> reply = peer.call ? peer.call->reply() : std::nullopt;
  if (!reply) {
    if (now < peer.next_at) return;
    control::Request request;
    request.mutable_panel();
    peer.call = std::make_unique<ControlCall>(Endpoint{peer.address, keys_}, request);
    peer.next_at = now + kAnswerWait;
    return;
  }
  peer.call.reset();
  peer.next_at = now + kGreetingInterval;
  const std::string objection = objection_to(*reply);
  if (std::exchange(peer.logged_problem, objection) != objection && !objection.empty()) {
    log_warning("{} is not a panel of this wall: {}", peer.address.text(), objection);
  }
  const control::Panel& other = reply->panel();
  const auto seniority = [](const control::Panel& panel) { return std::pair(panel.started_unix_ns(), panel.id()); };
  if (!objection.empty() || !other.leads() || seniority(other) >= seniority(self_)) return;
  lead_address_ = peer.address;
  const Address link = link_address(peer.address, other);
  std::unique_ptr<Transport> transport = dial_with_ucx(link);
  if (const std::optional<LinkKey> key = LinkKey::from(other.link_key())) {
    transport = encrypt_dialer(std::move(transport), [key = *key] { return key; });  // A follower connects once.
  }
  follower_ = std::make_unique<Follower>(std::move(transport), link, other.token(), store_, uses_nccl_, steady_now());
}

void PanelGroup::let_go(Nanos now) {
  if (is_joined_) {
    log_warning("no longer following {}: {}", lead_address_.text(), follower_->problem());
  } else {
    log_warning("cannot join the panel at {}: {}; is its --ucx-port open?", lead_address_.text(), follower_->problem());
    for (Peer& peer : peers_) {
      if (peer.address.text() == lead_address_.text()) peer.next_at = now + kRefusalPause;
    }
  }
  if (follower_->blames_nccl()) uses_nccl_ = false;
  follower_.reset();
  is_joined_ = false;
}

void PanelGroup::step(Nanos now) {
  // Its followers have carried on meanwhile, and their history and settings are now the true ones.
  if (led_at_ && now - *led_at_ > kAbsenceMax) self_.set_started_unix_ns(unix_now());
  if (follower_ && !is_joined_ && follower_->is_joined(now)) {
    log_info("following the panel at {}", lead_address_.text());
    is_joined_ = true;
  }
  if (follower_ && !follower_->problem().empty()) let_go(now);
  for (Peer& peer : peers_) {
    if (!follower_) greet(peer, now);
    if (follower_) peer.call.reset();  // Its answer would be out of date by the time it mattered.
  }
  if (follower_) {
    lead_.dismiss_all();
  } else {
    lead_.step(now);
  }
  led_at_ = lead_.has_followers() ? std::optional(now) : std::nullopt;
  leads_.set(is_joined_ ? 0 : 1);
}

}  // namespace depthwall
