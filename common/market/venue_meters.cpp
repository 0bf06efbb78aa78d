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

void VenueMeters::record(const VenueImage& image) {
  messages_.set(image.info.messages);
  last_message_.watch(image.info.messages);
  lost_.set(image.info.messages_lost);
  incomplete_symbols_.set(image.incomplete_symbols());
  for (u32 state = 0; state < kVenueStates; ++state) {
    states_[state]->set(static_cast<State>(state) == image.info.worst_state() ? 1 : 0);
  }
}

}  // namespace depthwall
