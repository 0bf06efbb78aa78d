#include "kernels/stage/picture.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

class CpuStager final : public Stager {
 public:
  explicit CpuStager(Mark* marks) : marks_(marks) {}

  void apply(std::span<const PaneUpdate> updates) override {
    for (const PaneUpdate& update : updates) {
      const bool clears = update.kind == PaneUpdate::Kind::kClear;
      const u32 end = clears ? kPaneParts : part_of(update) + 1;
      for (u32 part = clears ? 0 : end - 1; part < end; ++part) apply_to_part(wall_.panes[update.pane], part, update);
    }
  }

  u32 stage(const Scene& scene) override {
    wall_.scene = scene;
    for (u32 item = 0; item < measure_items(scene); ++item) measure_item(wall_, item);
    u32 dropped = 0;
    for (u32 item = 0; item < draw_items(scene); ++item) dropped += draw_item(wall_, item, marks_);
    return dropped;
  }

 private:
  Mark* marks_;
  WallState wall_{};
};

}  // namespace

std::unique_ptr<Stager> make_cpu_stager(Mark* marks) { return std::make_unique<CpuStager>(marks); }

}  // namespace depthwall::stage
