// Answers a node's --listen address from a mirror of its venues, as one more subscriber, off the ingest thread.
#pragma once

#include "common/control/server.hpp"
#include "common/link/subscriber.hpp"
#include "common/market/market_text.hpp"
#include "common/market/venue_meters.hpp"
#include "node/channel_report.hpp"
#include "node/incidents/incident_server.hpp"
#include "node/records/serve/record_server.hpp"

namespace depthwall {

class NodeService final : private Market {
 public:
  NodeService(Backend backend, Server& server, Metrics& metrics);

  // Before the first step. It answers nothing until it has heard from every venue.
  void expect(const std::string& venue, std::shared_ptr<const ChannelReport> channels) {
    venues_.push_back({to_name(venue), VenueMeters(metrics_, venue), std::move(channels)});
  }

  records::RecordServer& records() { return records_; }
  IncidentServer& incidents() { return incidents_; }

  int step(Nanos now);

 private:
  struct Expected {
    Name name;
    VenueMeters meters;
    std::shared_ptr<const ChannelReport> channels;
  };

  void refresh(const ClientNeeds& needs) override;
  [[nodiscard]] std::vector<const VenueImage*> venues() const override;
  void describe(control::Status& status) const override;
  void add_books(const BookQuery& query, control::Books& books) const override;
  control::Reply subscribe_to_records(const control::RecordsRequest& request, Nanos now) override;
  control::Reply inspect() override { return incidents_.answer(venues()); }

  Backend backend_;
  Server& server_;
  Metrics& metrics_;
  records::RecordServer records_;
  IncidentServer incidents_;
  Metrics link_metrics_;  // Not served.
  Subscriber subscriber_;
  bool has_all_depth_ = false;
  std::vector<Expected> venues_;  // In the order of the config.
};

}  // namespace depthwall
