// A node: one or more venues behind one --listen address.
#pragma once

#include "common/service/run_loop.hpp"
#include "node/node_service.hpp"
#include "node/venue.hpp"

namespace depthwall {

// The caller's thread ingests and publishes. Another answers the --listen address, from the first step on.
class Node {
 public:
  Node(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options = {});

  // Before the first step.
  void add_venue(const std::string& name, std::unique_ptr<PacketSource> source, const EngineConfig& config,
                 const RecoveryConfig& recovery = {}, std::size_t history_bytes = records::kHistoryBytesDefault);

  int step(Nanos now);

  // After the last step. A sentence for each venue whose recording lacks packets.
  std::vector<std::string> finish_recordings();

  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] bool is_stalled(Nanos now) const;
  [[nodiscard]] const Address& address() const { return server_.address(); }

 private:
  Backend backend_;
  Metrics& metrics_;
  Server server_;
  std::vector<std::unique_ptr<Venue>> venues_;
  NodeService service_;
  std::optional<BackgroundLoop> service_loop_;
};

}  // namespace depthwall
