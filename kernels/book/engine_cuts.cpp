// An engine's cuts. The host makes those that a stream's rows suffice for, and the kernel the rest.
#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/book/engine.hpp"

namespace depthwall {

void Engine::start_cut(const CutRequest& request) {
  constexpr u64 kBytesToABlock = 2048;
  order_.jobs = static_cast<u32>(request.jobs.size());
  order_.blocks = static_cast<u32>((order_.jobs + 1) / 2 + request.likely_bytes / kBytesToABlock);
  order_.assigns_wide_rows = request.wide_symbols.empty() || view_.depth == 0 ? 0 : 1;
  std::ranges::copy(request.jobs, order_.job.begin());
  std::ranges::copy(request.wide_symbols, order_.wide_symbols.begin());
  host_jobs_.assign(request.on_host.begin(), request.on_host.end());
  cut_ = Cut{edition_, request.waits_for_change};
  if (!can_cut_on_host() || has_batch_in_flight()) give_cut_to_kernel();
}

bool Engine::can_cut_on_host() const {
  if (!streamer_ || host_jobs_.size() != order_.jobs || order_.assigns_wide_rows != 0) return false;
  for (u32 job = 0; job < order_.jobs; ++job) {
    if (!streamer_->rows().covers(order_.job[job], host_jobs_[job])) return false;
  }
  return true;
}

// All of a stream's rows have one stamp. So the kernel gives them all again to a reader who had only some, and needs
// the blocks for that. One who had them all can be spared.
void Engine::allow_for_streams() {
  constexpr u32 kChangesToABlock = 32;
  bool is_spared = !host_jobs_.empty();
  for (std::size_t job = 0; job < host_jobs_.size(); ++job) {
    for (u32 column = 0; column < kTableColumns; ++column) {
      u32& since = order_.job[job].since[column];
      if (since == 0) continue;
      const u32 changes = host_jobs_[job].since[column];
      if (after_stream_.version != 0 && changes == after_stream_.changes) since = after_stream_.version;
      is_spared &= static_cast<std::int32_t>(changes - after_stream_.changes) >= 0;
    }
  }
  const u32 changes = edition_.changes - std::exchange(changes_at_kernels_cut_, edition_.changes);
  if (!is_spared) order_.blocks += std::min(changes, book::kStreamMessages) / kChangesToABlock;
}

// An open stream must end first, and be taken.
void Engine::give_cut_to_kernel() {
  if (!cut_ || cut_->is_kernels) return;
  if (is_streaming()) return streamer_->end();
  cut_->is_kernels = true;
  if (streamer_) allow_for_streams();
  book::CutOrder& order = view_.cursors->cut_order;
  order.jobs = order_.jobs;
  order.blocks = order_.blocks;
  order.assigns_wide_rows = order_.assigns_wide_rows;
  std::copy_n(order_.job.begin(), order.jobs, order.job.begin());
  if (order.assigns_wide_rows != 0) order.wide_symbols = order_.wide_symbols;
  call_cut();
}

void Engine::call_cut() {
  book::CutCall call{cuts_taken_};
  if (cut_) call = {cuts_taken_ + 1, is_cut_due() ? 0 : table_version_};
  handoff::release(view_.cursors->cut_call, std::bit_cast<u64>(call));
}

void Engine::hurry_cut() {
  if (cut_ && std::exchange(cut_->waits_for_change, false) && cut_->is_kernels) call_cut();
}

// And every batch before it has been taken.
bool Engine::has_finished_cut() const {
  return cut_ && handoff::acquire(view_.cursors->cuts_done) != cuts_taken_ &&
         view_.cursors->cut_report.batches == taken_;
}

void Engine::count_kernels_cut() {
  ++cuts_taken_;
  const u32 version = view_.cursors->cut_report.version;
  if (std::exchange(table_version_, version) != version && streamer_) streamer_->rows().forget(log_.logged);
  note_edition();
}

std::optional<std::span<const CutResult>> Engine::take_cut() {
  if (!cut_) return {};
  if (!cut_->is_kernels && can_cut_on_host()) {
    if (!is_cut_due()) return {};
    cut_.reset();
    for (u32 job = 0; job < order_.jobs; ++job)
      host_results_[job] = streamer_->rows().cut(order_.job[job], host_jobs_[job]);
    return std::span(host_results_).first(order_.jobs);
  }
  if (is_streaming() && ring_.is_drained()) {
    driver_->advance();
    poll_stream();
  }
  give_cut_to_kernel();
  if (!cut_ || !cut_->is_kernels) return {};
  if (is_cut_due() && handoff::acquire(view_.cursors->cuts_done) == cuts_taken_) driver_->advance();
  if (!has_finished_cut()) return {};
  cut_.reset();
  count_kernels_cut();
  driver_->note_progress();
  return std::span(view_.cursors->cut_report.results).first(order_.jobs);
}

// The kernel must be parked.
void Engine::drop_cut() {
  if (view_.cursors->cuts_done != cuts_taken_) count_kernels_cut();
  cut_.reset();
  call_cut();
}

}  // namespace depthwall
