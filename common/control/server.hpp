// What a --listen address serves, the same for a node and an aggregator: requests, client streams and the UCX link.
#pragma once

#include "common/control/client_streams.hpp"
#include "common/control/ladder_history.hpp"
#include "common/link/link_keys.hpp"
#include "common/link/link_memory.hpp"
#include "common/link/publisher.hpp"

namespace depthwall {

struct ServerOptions {
  Access access;
  LinkMemory memory;
};

// The publisher may be stepped on another thread than the rest. Updates go to the client streams.
class Server final : public VenueListener {
 public:
  // With `ucx_port` zero, the system chooses.
  Server(const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options = {});

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;

  Publisher& publisher() { return publisher_; }
  ControlListener& control() { return control_; }

  // All but the publisher.
  int step(Market& market, Nanos now);

  [[nodiscard]] const Address& address() const { return control_.address(); }

 private:
  int serve_request(Market& market, Nanos now);
  control::Reply answer(const control::Request& request, Market& market, Nanos now);
  void greet(const control::HelloRequest& request, Nanos now, control::Reply& reply);
  void fill_status(const Market& market, control::Status& status);
  void dismiss_the_revoked();

  LinkMemory memory_;
  ControlListener control_;
  LinkKeys link_keys_;
  std::unique_ptr<Transport> transport_;
  Publisher publisher_;
  ClientStreams streams_;
  LadderHistory history_;
  ClientNeeds needs_;
  Nanos bars_until_ = 0;
  Nanos books_until_ = 0;
  Nanos next_control_poll_ = 0;
  Nanos next_request_at_ = 0;
  Nanos next_key_check_ = 0;
};

}  // namespace depthwall
