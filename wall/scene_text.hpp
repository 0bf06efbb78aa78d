// The wording of the strip and of each pane's state.
#pragma once

#include <optional>

#include "kernels/stage/scene.hpp"
#include "wall/pane_choice.hpp"
#include "wall/state_ages.hpp"

namespace depthwall {

stage::Label label_of(std::string_view text);

// When a picture is drawn. A still picture has no measured rates or ages, so that it is the same every time.
struct Moment {
  const StateAges& ages;
  Nanos now;
  bool still;
};

// Without a rate, it gives the total.
stage::VenueCaption caption_venue(const VenueImage& venue, std::optional<u64> messages_per_second,
                                  const Moment& moment);

stage::PaneCaption caption_pane(const PaneChoice& pane, std::span<const VenueImage* const> venues,
                                const Moment& moment);

// Takes away every claim that the scene is current.
void caption_as_paused(stage::Scene& scene);

// Sets the mode and the clock.
void caption_market(std::span<const VenueImage* const> venues, stage::Scene& scene);

}  // namespace depthwall
