// What a --listen address serves, the same for a node and an aggregator: control requests and the UCX link.
#pragma once

#include "common/link/control_socket.hpp"
#include "common/link/publisher.hpp"

namespace depthwall {

// The part of the answers that depends on the role.
class Market {
 public:
  virtual ~Market() = default;

  [[nodiscard]] virtual std::vector<const VenueImage*> venues() const = 0;

  // Whether venues may be missing from the list.
  [[nodiscard]] virtual bool lacks_sources() const { return false; }

  // Everything but the venues.
  virtual void describe(control::Status& status) const = 0;

  // `depth` is at least one.
  virtual void add_books(const std::string& symbol, u32 depth, control::Books& books) const = 0;
};

void add_level(const Level& level, control::Ladder& ladder);

class Server {
 public:
  // With `ucx_port` zero, the system chooses.
  Server(const Address& listen, u16 ucx_port, Metrics& metrics);

  int step(const Market& market, Nanos now);

  Publisher& publisher() { return publisher_; }
  [[nodiscard]] const Address& address() const { return control_.address(); }

 private:
  control::Reply answer(const control::Request& request, const Market& market, Nanos now);
  void greet(const control::HelloRequest& request, Nanos now, control::Reply& reply);
  void fill_status(const Market& market, control::Status& status) const;

  ControlListener control_;
  std::unique_ptr<Transport> transport_;
  Publisher publisher_;
  Nanos next_control_poll_ = 0;
};

}  // namespace depthwall
