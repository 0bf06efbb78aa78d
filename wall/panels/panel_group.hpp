// The processes that draw one canvas. Each leads until it finds a panel that leads and has run for longer, so the lead
// passes on when it dies, and one that restarts comes back as a follower.
#pragma once

#include "common/control/control_socket.hpp"
#include "common/link/link_keys.hpp"
#include "wall/panels/follower.hpp"
#include "wall/panels/lead.hpp"

namespace depthwall {

struct PanelConfig {
  std::vector<Address> peers;  // Their --listen addresses. This panel's own may be among them.
  u16 ucx_port = 0;
  bool uses_nccl = true;
  bool trusts_fabric = false;  // With keys, NCCL needs this, since it cannot be encrypted.
};

class PanelGroup {
 public:
  PanelGroup(const PanelConfig& config, const Address& own, const CurrentKeys& keys, Size canvas,
             const FrameStore& store, Metrics& metrics);
  PanelGroup(const PanelGroup&) = delete;
  PanelGroup& operator=(const PanelGroup&) = delete;
  ~PanelGroup();

  void step(Nanos now);

  // For a caller who was admitted.
  control::Panel describe(Nanos now);

  Lead& lead() { return lead_; }
  Follower* follower() { return is_joined_ ? follower_.get() : nullptr; }  // Null while it draws for itself.
  [[nodiscard]] const Address& lead_address() const { return lead_address_; }

 private:
  struct Peer {
    Address address;
    std::unique_ptr<ControlCall> call;
    Nanos next_at = 0;
    std::string logged_problem;
  };

  void let_go(Nanos now);
  void greet(Peer& peer, Nanos now);
  [[nodiscard]] std::string objection_to(const control::Reply& reply) const;

  control::Panel self_;
  CurrentKeys keys_;
  FrameStore store_;
  bool uses_nccl_;
  std::vector<Peer> peers_;
  LinkKeys link_keys_;
  Lead lead_;
  std::unique_ptr<Follower> follower_;
  bool is_joined_ = false;
  Address lead_address_;
  std::optional<Nanos> led_at_;  // The last step, if it then had followers.
  Meter& leads_;
};

}  // namespace depthwall
