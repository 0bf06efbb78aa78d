#include "kernels/research/ticks/tick_driver.hpp"

#include <utility>

#include "kernels/book/batch.hpp"

namespace depthwall::ticks {
namespace {

constexpr u32 kDraftBytes = 384U << 20;  // Deep ticks come in smaller batches, to stay near this.

}  // namespace

EngineConfig engine_for_ticks(const Backend& backend, EngineConfig config, const TickConfig& ticks) {
  config.depth = 0;
  config.keeps_levels = ticks.depth != 0;
  config.batch_messages = 1U << 21;
  config.ring_bytes = std::size_t{backend.is_gpu() ? 160U : 8U} << 20;
  return config;
}

TickDriver::TickDriver(Backend backend, TickConfig config, Sink sink)
    : backend_(std::move(backend)), config_(std::move(config)), sink_(std::move(sink)) {}

u32 TickDriver::lanes() const { return backend_.is_gpu() ? book::kLanesMax : 1; }

void TickDriver::attach(const book::EngineView& engine) {
  thread_ = {};
  engine_ = engine;
  builder_ =
      backend_.is_gpu() ? make_gpu_builder(backend_, engine, config_) : make_cpu_builder(backend_, engine, config_);
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void TickDriver::advance() {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  changed_.notify_all();
  // A caller that has found nothing new to offer would only spin, on a core that the batch could use.
  const u64 head = engine_.cursors->head;
  if (std::exchange(head_seen_, head) == head) changed_.wait_for(lock, std::chrono::microseconds(200));
}

void TickDriver::park() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !is_working_; });
  if (failure_) std::rethrow_exception(failure_);
  if (sinking_.valid()) sinking_.get();
}

void TickDriver::forget_books() {
  builder_->forget_books();
  std::ranges::fill(names_, Name{});
}

bool TickDriver::plan(book::Batch& batch) const {
  const u32 messages_max =
      lesser<u32>(engine_.batch_messages, kDraftBytes / (2 * greater(config_.depth, 1U) * sizeof(Rung)));
  return batches_ - handoff::acquire(engine_.cursors->results_taken) < book::kResultSlots &&
         book::plan_batch(engine_, tail_, handoff::acquire(engine_.cursors->head), messages_max, batch);
}

void TickDriver::run(const book::Batch& batch) {
  const BatchRows rows = builder_->build(batch);
  event_log::BatchLog* const log = config_.log ? &logs_[batches_ % logs_.size()] : nullptr;
  if (log != nullptr) log->take(backend_, *ring_, batch, rows.events);
  if (config_.log && config_.log->status) log->keep_status_messages(*ring_, batch);
  builder_->finish(batch);
  const Listing* first = engine_.out_symbols + batch.result_slot * kSymbolsMax;
  std::vector updates(first, first + engine_.reports[batch.result_slot].symbols);
  const auto latest = static_cast<Nanos>(engine_.reports[batch.result_slot].totals.event_time);
  if (sinking_.valid()) sinking_.get();
  for (const Listing& update : updates) names_[update.symbol] = update.name;
  if (rows.ticks.count == 0 && log == nullptr) return;
  auto sink = [=, this, updates = std::move(updates)] {
    sink_({rows.ticks, batch.messages, names_, latest, updates, log});
  };
  // Ticks lie in the builder's memory. A log is a copy, so its rows can be made while the next batch runs.
  if (config_.depth != 0) return sink();
  sinking_ = std::async(std::launch::async, std::move(sink));
}

void TickDriver::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  book::Batch batch{};
  while (!failure_ && changed_.wait(lock, stop, [&] { return plan(batch); }) && !stop.stop_requested()) {
    batch.result_slot = batches_++ % book::kResultSlots;
    tail_ = book::end_of(batch);
    is_working_ = true;
    lock.unlock();
    std::exception_ptr failure;
    try {
      run(batch);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    is_working_ = false;
    changed_.notify_all();
  }
}

}  // namespace depthwall::ticks
