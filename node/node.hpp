// A node: one or more venues behind one --listen address.
#pragma once

#include "common/control/server.hpp"
#include "node/venue.hpp"

namespace depthwall {

class Node final : private Market {
 public:
  Node(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options = {});

  void add_venue(const std::string& name, std::unique_ptr<PacketSource> source, EngineConfig config,
                 const RecoveryConfig& recovery = {});

  int step(Nanos now);

  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] bool is_stalled(Nanos now) const;
  [[nodiscard]] const Address& address() const { return server_.address(); }

 private:
  [[nodiscard]] std::vector<const VenueImage*> venues() const override;
  void describe(control::Status& status) const override;
  void add_books(const BookQuery& query, control::Books& books) const override;

  Backend backend_;
  bool sends_from_gpu_;
  Metrics& metrics_;
  std::vector<std::unique_ptr<Venue>> venues_;
  Server server_;
};

}  // namespace depthwall
