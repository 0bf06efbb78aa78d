#include "common/market/venue_meters.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {

VenueMeters::VenueMeters(Metrics& metrics, const std::string& venue)
    : messages_(metrics.counter("messages_total", "Feed messages applied to the books.", {{"venue", venue}})),
      lost_(metrics.counter("messages_lost_total", "Feed messages that never arrived.", {{"venue", venue}})),
      incomplete_symbols_(metrics.gauge("symbols_incomplete", "Books marked incomplete.", {{"venue", venue}})),
      last_message_(
          metrics.span("last_message_timestamp_seconds", "When messages last came, or 0.", {{"venue", venue}})) {
  for (u32 state = 0; state < kVenueStates; ++state) {
    states_[state] = &metrics.gauge("venue_state", "One for the venue's present state, zero for the others.",
                                    {{"venue", venue}, {"state", std::string(name_of(static_cast<State>(state)))}});
  }
}

void VenueMeters::record(const VenueInfo& info) {
  messages_.set(info.messages);
  last_message_.watch(info.messages);
  lost_.set(info.messages_lost);
  for (u32 state = 0; state < kVenueStates; ++state) {
    states_[state]->set(static_cast<State>(state) == info.worst_state() ? 1 : 0);
  }
}

}  // namespace depthwall
