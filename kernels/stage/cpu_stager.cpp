#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

static_assert(std::size_t{kPanesMax} * kHeatCellsMax < kFramePrimitives * sizeof(Primitive) * 3 / 4);

class CpuStager final : public Stager {
 public:
  CpuStager() : Stager({}) {}

  FrameShape stage() override {
    stage_frame(executor_, memory_->wall, memory_->work, frame_);
    return memory_->work.shape;
  }

 private:
  Command* reserve(std::size_t /*bytes*/) override { return command_; }

  void commit(const Command& command) override {
    run_command(executor_, command, *memory_, scratch_, nullptr, replies_);
    if (command.kind == CommandKind::kCompose) frame_ = command.body<Compose>().frame;
  }

  SerialExecutor executor_;
  GroupScratch scratch_{};
  FrameMemory frame_{};
  Command* command_ = allocate(Placement::kSparse, kCommandBytesMax).as<Command>();
};

}  // namespace

std::unique_ptr<Stager> make_cpu_stager() { return std::make_unique<CpuStager>(); }

}  // namespace depthwall::stage
