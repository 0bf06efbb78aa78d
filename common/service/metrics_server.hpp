// Serves /metrics, /healthz and /readyz from threads of its own.
#pragma once

#include "common/core/address.hpp"
#include "common/core/metrics.hpp"

struct mg_context;
struct mg_connection;

namespace depthwall {

class MetricsServer {
 public:
  MetricsServer(const Address& address, const Metrics& metrics);
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  ~MetricsServer();

  // Healthy means that the loop calls this; ready, that it has books to serve.
  void report(bool ready, Nanos now);

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  static int respond(mg_connection* connection, void* self);

  const Metrics& metrics_;
  Address address_;
  std::atomic<Nanos> reported_at_;
  std::atomic<bool> ready_{false};
  mg_context* server_ = nullptr;
};

}  // namespace depthwall
