// The wording of the strip and of each pane's state.
#pragma once

#include <optional>

#include "kernels/stage/scene.hpp"
#include "wall/pane_choice.hpp"

namespace depthwall {

stage::Label label_of(std::string_view text);

// Without a rate, it gives the total.
stage::VenueCaption caption_venue(const VenueImage& venue, std::optional<u64> messages_per_second, bool still);

stage::PaneCaption caption_pane(const PaneChoice& pane, std::span<const VenueImage* const> venues, bool still);

// Sets the mode and the clock.
void caption_market(std::span<const VenueImage* const> venues, stage::Scene& scene);

}  // namespace depthwall
