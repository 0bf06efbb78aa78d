#include "common/gpu/buffer.hpp"
#include "kernels/stage/picture.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

static_assert(kPanesMax * (kMapCellsMax + kCellBlock) < kFramePrimitives * sizeof(Primitive) * 3 / 4);

struct SerialExecutor {
  template <class Work>
  static void each(u32 count, const Work& work) {
    for (u32 item = 0; item < count; ++item) work(item);
  }

  template <class Work>
  static void each_alone(u32 count, const Work& work) {
    each(count, work);
  }

  static void sync() {}
};

class CpuStager final : public Stager {
 public:
  explicit CpuStager(FrameMemory frame) : frame_(frame) {}

  FrameShape stage(TrackedState& state) override {
    SerialExecutor executor;
    stage_frame(executor, *state, *workspace_.as<Workspace>(), frame_);
    state.forget_changes();
    return workspace_.as<Workspace>()->shape;
  }

 private:
  FrameMemory frame_;
  Buffer workspace_ = Buffer::of<Workspace>({}, Placement::kDevice, 1);
};

}  // namespace

std::unique_ptr<Stager> make_cpu_stager(Primitive* primitives, u32 capacity) {
  return std::make_unique<CpuStager>(FrameMemory{primitives, capacity});
}

}  // namespace depthwall::stage
