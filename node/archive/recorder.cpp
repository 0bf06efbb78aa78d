#include "node/archive/recorder.hpp"

#include <utility>

#include "common/base/affinity.hpp"
#include "node/archive/stored_parts.hpp"

namespace depthwall::archive {

Recorder::Recorder(RecorderConfig config, const Header& header, std::string recording)
    : config_(std::move(config)), venue_(header.venue()), parts_(config_, header, std::move(recording)) {
  keep_house();
  writer_ = std::jthread([this](const std::stop_token& stop) { write_until_stopped(stop); });
}

Recorder::Job& Recorder::last_job() {
  const bool is_open = !jobs_.empty() && !jobs_.back().begins_session && jobs_.back().date == kNoDate;
  return is_open ? jobs_.back() : jobs_.emplace_back();
}

void Recorder::hand_over(Bytes& records, Nanos now, bool is_bulk) {
  handed_at_ = now;
  const std::scoped_lock lock(mutex_);
  std::atomic<std::size_t>& waiting = waiting_bytes_[is_bulk ? 1 : 0];
  Job& last = last_job();
  if (waiting + records.size() > (is_bulk ? kBulkBytesMax : kBacklogBytesMax)) {
    const u64 packets = count_packets(records);
    last.refused = last.refused.value_or(0) + packets;
    refused_ += packets;
    return records.clear();
  }
  waiting += records.size();
  // A quiet feed's few packets share a buffer while the disk stalls.
  if (!last.refused && last.is_bulk == is_bulk && last.records.size() + records.size() <= last.records.capacity()) {
    last.records.insert(last.records.end(), records.begin(), records.end());
    return records.clear();
  }
  jobs_.push_back({std::exchange(records, {}), is_bulk});
  if (!spare_.empty()) {
    records = std::move(spare_.back());
    spare_.pop_back();
  }
  records.reserve(kHandOverBytes + kHandOverBytes / 4);
}

void Recorder::begin_session() {
  const std::scoped_lock lock(mutex_);
  last_job().begins_session = true;
}

void Recorder::set_date(Date date) {
  const std::scoped_lock lock(mutex_);
  last_job().date = date;
}

void Recorder::carry_out(Job& job) {
  if (!job.records.empty()) parts_.write(job.records);
  if (job.refused) parts_.leave_out(*job.refused);
  if (job.begins_session) parts_.begin_session();
  if (job.date != kNoDate) parts_.set_date(job.date);
  noted_refusals_ += job.refused.value_or(0);
  waiting_bytes_[job.is_bulk ? 1 : 0] -= job.records.size();
  saved_ = parts_.saved();
  left_out_ = parts_.left_out() - noted_refusals_;
}

void Recorder::keep_house() {
  stored_bytes_ = prune(config_, venue_, parts_.recording());
  std::error_code unknown;
  const std::filesystem::space_info space =
      std::filesystem::space(std::filesystem::absolute(parts_.recording(), unknown).parent_path(), unknown);
  free_bytes_ = unknown ? 0 : space.available;
}

// It polls, so that handing over costs no system call.
void Recorder::write_until_stopped(const std::stop_token& stop) {
  constexpr std::size_t kSpareMax = 32;
  constexpr Nanos kHousekeepingPeriod = 10 * kSecond;
  leave_set_aside_core();
  Nanos kept_house_at = steady_now();
  for (std::unique_lock lock(mutex_); !jobs_.empty() || !stop.stop_requested();) {
    if (jobs_.empty()) nap_.wait_for(lock, stop, std::chrono::milliseconds(5), [] { return false; });
    Job job = jobs_.empty() ? Job() : std::move(jobs_.front());
    if (!jobs_.empty()) jobs_.pop_front();
    lock.unlock();
    carry_out(job);
    if (job.begins_session || steady_now() - kept_house_at >= kHousekeepingPeriod) {
      keep_house();
      kept_house_at = steady_now();
    }
    job.records.clear();
    const std::size_t room = job.records.capacity();
    if (room > 2 * kHandOverBytes) job.records = Bytes();
    lock.lock();
    if (room >= kHandOverBytes && room <= 2 * kHandOverBytes && spare_.size() < kSpareMax)
      spare_.push_back(std::move(job.records));
  }
  parts_.close();
}

}  // namespace depthwall::archive
