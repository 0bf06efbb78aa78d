// Builds a snapshot from the engine's orders, which come a stretch at a time while the log goes on changing them.
#pragma once

#include <unordered_map>

#include "node/rows/venue_state.hpp"

namespace depthwall::records {

class OrderMirror {
 public:
  explicit OrderMirror(exports::VenueState& state) : state_(state) {}

  void take(std::span<const event_log::RestingOrder> listed);
  // An event for an order that has yet to be listed is passed over, since the listing will include it.
  void follow(std::span<const event_log::Event> events, u64 messages_before);

  // As SchemaRows::restore() takes them.
  std::vector<event_log::RestingOrder> sorted();

 private:
  using Orders = std::unordered_map<u64, event_log::RestingOrder>;

  void change(const event_log::Event& event, u64 place);

  exports::VenueState& state_;
  std::vector<Orders> symbols_ = std::vector<Orders>(kSymbolsMax);
};

}  // namespace depthwall::records
