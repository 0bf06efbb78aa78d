// An aggregator behind a --listen address.
#pragma once

#include "aggregator/aggregator.hpp"
#include "aggregator/crossings.hpp"
#include "aggregator/relay.hpp"
#include "common/control/server.hpp"

namespace depthwall {

class AggregatorService final : private Market, private VenueListener {
 public:
  AggregatorService(Backend backend, const Address& listen, u16 ucx_port, Metrics& metrics,
                    const ServerOptions& options = {});

  int step(Nanos now);

  Aggregator& market() { return market_; }
  [[nodiscard]] const Address& address() const { return server_.address(); }

 private:
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return market_.venues(); }
  [[nodiscard]] bool lacks_sources() const override { return market_.lacks_sources(); }
  void describe(control::Status& status) const override;
  void add_books(const BookQuery& query, control::Books& books) const override;

  Backend backend_;
  Server server_;
  Relay relay_{server_.publisher()};
  Crossings crossings_;
  Aggregator market_;
};

}  // namespace depthwall
