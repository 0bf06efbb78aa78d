// Drives an engine, and hands on each batch's ticks and log. Batches run on a thread of its own, so the
// engine's thread is free to read ahead.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <thread>

#include "kernels/book/engine.hpp"
#include "kernels/log/batch_log.hpp"
#include "kernels/research/ticks/builder.hpp"

namespace depthwall::ticks {

// Sizes the batches, and a ring that holds two of them.
EngineConfig engine_for_ticks(const Backend& backend, EngineConfig config, const TickConfig& ticks);

class TickDriver final : public book::Driver {
 public:
  // Called on the driver's threads, for one batch after another. What it throws comes out of advance() or park().
  using Sink = std::function<void(const TickBatch&)>;

  TickDriver(Backend backend, TickConfig config, Sink sink);

  [[nodiscard]] u32 lanes() const override;
  void attach(const book::EngineView& engine) override;
  void advance() override;

  // On return, the sink has had every batch that the engine has reported.
  void park() override;

  // The engine's, before it is first polled. Only a log needs it.
  void read_from(const RxRing& ring) { ring_ = &ring; }

  // After the engine's start_new_session().
  void forget_books();

 private:
  void work(const std::stop_token& stop);
  bool plan(book::Batch& batch) const;
  void run(const book::Batch& batch);

  Backend backend_;
  TickConfig config_;
  Sink sink_;
  book::EngineView engine_{};
  std::unique_ptr<Builder> builder_;
  const RxRing* ring_ = nullptr;
  std::array<event_log::BatchLog, 2> logs_;  // The sink may still have the last batch's.
  std::vector<Name> names_ = std::vector<Name>(kSymbolsMax);
  RingPosition tail_{};
  u32 batches_ = 0;
  u64 head_seen_ = 0;  // By advance().

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_working_ = false;
  std::exception_ptr failure_;
  std::future<void> sinking_;  // The working thread's while it works, and otherwise under the mutex.
  std::jthread thread_;
};

}  // namespace depthwall::ticks
