// The wording of the strip and of each pane's state.
#pragma once

#include "wall/market/state_ages.hpp"
#include "wall/market/symbol_track.hpp"

namespace depthwall {

stage::Label label_of(std::string_view text);

// When a picture is drawn. A still has no measured rates or ages, and a paused one makes no claim to be current.
struct Moment {
  const StateAges& ages;
  Nanos now;
  bool still;
  bool paused;
};

// Each venue's messages a second, measured over a second at a time.
class MessageRates {
 public:
  std::optional<u64> measure(const VenueInfo& venue, Nanos now);

 private:
  struct Rate {
    u64 messages;
    Nanos since;
    std::optional<u64> per_second;
  };

  std::map<Name, Rate> rates_;
};

struct Pace {
  std::optional<u64> messages_per_second;
  std::optional<double> latency_ms;
};

stage::VenueCaption caption_venue(const ShownVenue& venue, const Pace& pace, bool with_time, const Moment& moment);

stage::SymbolCaption caption_symbol(const SymbolTrack& track, VenueInfos infos, const Moment& moment);

// Call these two once the venues are captioned. The first adds what views of their books need.
void caption_books(VenueInfos infos, const Moment& moment, stage::Scene& scene);
void caption_unreached(const std::vector<std::string>& sources, stage::Scene& scene);

// Sets the mode, the clock, the dates and the state of the views of the whole market.
void caption_market(VenueInfos infos, const Moment& moment, stage::Scene& scene);

}  // namespace depthwall
