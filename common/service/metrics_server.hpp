// Serves /metrics, /healthz and /readyz from threads of its own, and passes the same health on to systemd.
#pragma once

#include <optional>

#include "common/base/address.hpp"
#include "common/base/metrics.hpp"
#include "common/service/systemd_notifier.hpp"

struct mg_context;
struct mg_connection;

namespace depthwall {

class MetricsServer {
 public:
  // The series of other services in this process, each served at /metrics/NAME.
  using Guests = std::map<std::string, const Metrics*>;

  MetricsServer(const Address& address, const Metrics& metrics, const Guests& guests = {});
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  ~MetricsServer();

  // Healthy means that the loop calls this; ready, that it has books to serve.
  void report(bool ready, Nanos now) { health_.report(ready, now); }

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  static int respond(mg_connection* connection, void* self);

  std::map<std::string, const Metrics*, std::less<>> by_path_;
  Address address_;
  Health health_{steady_now()};
  std::optional<SystemdNotifier> systemd_;
  mg_context* server_ = nullptr;
};

}  // namespace depthwall
