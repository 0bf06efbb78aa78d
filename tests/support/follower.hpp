// A subscriber to one venue at a real address, and what it has been told.
#pragma once

#include "common/link/subscriber.hpp"

namespace depthwall::test {

struct Follower final : VenueListener {
  explicit Follower(const Address& server) : subscriber(connect_uplink(server), metrics) {}

  void step(Nanos now) { subscriber.step(*this, now); }

  void on_snapshot(const VenueImage& replaced, Nanos /*now*/) override { image = &replaced; }
  void on_update(const VenueImage& /*image*/, const VenueChanges& changes, Nanos /*received*/, Nanos /*now*/) override {
    for (const auto& [address, row] : changes.rows.notices) notices.push_back(row);
  }

  // Null until it is known.
  [[nodiscard]] const SymbolImage* symbol(const std::string& name) const {
    return image != nullptr && image->by_name().contains(name) ? image->by_name().find(name)->second : nullptr;
  }

  Metrics metrics;
  Subscriber subscriber;
  const VenueImage* image = nullptr;
  std::vector<Notices> notices;
};

}  // namespace depthwall::test
