// A board and its stager, with the marks that they make.
#pragma once

#include <gtest/gtest.h>

#include "common/core/buffer.hpp"
#include "kernels/stage/picture.hpp"
#include "tests/support/images.hpp"
#include "wall/board.hpp"

namespace depthwall::test {

struct Staging {
  explicit Staging(const Backend& backend)
      : memory(Buffer::of<stage::Mark>(backend, Placement::kPinned, stage::marks_for(stage::kPanesMax))),
        stager(backend.is_gpu() ? stage::make_gpu_stager(backend, memory.as<stage::Mark>())
                                : stage::make_cpu_stager(memory.as<stage::Mark>())) {}

  std::vector<stage::Mark> draw() {
    const stage::Scene scene = board.compose({1920, 1080}, now, still);
    EXPECT_EQ(stager->stage(scene), 0);
    std::vector<stage::Mark> marks(memory.as<stage::Mark>(),
                                   memory.as<stage::Mark>() + stage::marks_for(scene.pane_count));
    std::erase_if(marks, [](const stage::Mark& mark) { return mark.shape == stage::kNothing; });
    return marks;
  }

  // Every glyph, or those of one colour. Spaces leave no mark.
  std::string text(stage::Colour colour = 0) {
    std::string letters;
    for (const stage::Mark& mark : draw()) {
      if (mark.shape >= ' ' && (colour == 0 || mark.colour == colour)) letters += static_cast<char>(mark.shape);
    }
    return letters;
  }

  void update(VenueImage& venue, const Changes& changes) {
    venue.apply(changes);
    board.on_update(venue, changes, 0, now);
  }

  Nanos now = 0;
  bool still = true;
  Buffer memory;
  std::unique_ptr<stage::Stager> stager;
  Board board{*stager};
};

}  // namespace depthwall::test
