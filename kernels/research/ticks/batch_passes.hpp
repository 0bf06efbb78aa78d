// Has the engine's phases keep a journal, and makes from it what was asked for: ticks, the log, or both.
#pragma once

#include "kernels/research/ticks/log_passes.hpp"
#include "kernels/research/ticks/tick_passes.hpp"

namespace depthwall::ticks {

template <class Machine>
class BatchPasses {
 public:
  BatchPasses(const Backend& backend, const book::EngineView& engine, const TickConfig& config, u32 usual_segment_steps)
      : engine_(engine) {
    const auto allocate = [&]<class T>(T*& array, std::size_t for_each_message) {
      const std::size_t count = for_each_message * engine.batch_messages;
      array = buffers_.emplace_back(Buffer::of<T>(backend, Placement::kDevice, count)).template as<T>();
    };
    allocate(engine_.journal, 2);
    allocate(engine_.times, 1);
    if (config.log) {
      allocate(engine_.messages, 1);
      allocate(engine_.suspicions, 1);
      log_.emplace(backend, engine_, *config.log, config.depth == 0);
    }
    if (config.depth != 0) ticks_.emplace(backend, engine_, config, usual_segment_steps);
  }

  // The engine's phases must run on this one, and with a LoggingDispatcher if it keeps messages.
  [[nodiscard]] const book::EngineView& engine() const { return engine_; }

  // After orders are resolved, and before books are refreshed. The ticks' passes clear the journal.
  BatchRows build(u32 messages) {
    BatchRows rows{};
    if (log_) rows.events = log_->build(messages);
    if (ticks_) rows.ticks = ticks_->build(messages);
    return rows;
  }

  void forget_books() {
    if (ticks_) ticks_->forget_books();
  }

 private:
  book::EngineView engine_;
  std::vector<Buffer> buffers_;
  std::optional<event_log::LogPasses<Machine>> log_;
  std::optional<TickPasses<Machine>> ticks_;
};

}  // namespace depthwall::ticks
