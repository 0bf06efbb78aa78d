#include "wall/past/archive_blocks.hpp"

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kKeptMax = 64;
constexpr Nanos kWantedFor = kSecond;

}  // namespace

const stage::HeatHistory* ArchiveBlocks::find(const HeatQuestion& question) {
  if (const auto found = std::ranges::find(kept_, question, &Entry::question); found != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, found);
    return found->history.get();
  }
  if (has_files() && !is_reading()) {
    std::packaged_task<std::unique_ptr<stage::HeatHistory>(std::stop_token)> task(
        [this, question](const std::stop_token& stop) { return read_(question, stop); });
    answer_ = task.get_future();
    awaited_ = question;
    reader_ = std::jthread(std::move(task));
  }
  if (question == awaited_) wanted_at_ = now_;
  return nullptr;
}

bool ArchiveBlocks::step(Nanos now) {
  now_ = now;
  if (!is_reading()) return false;
  if (answer_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    if (now - wanted_at_ > kWantedFor) reader_.request_stop();
    return false;
  }
  std::unique_ptr<stage::HeatHistory> history;
  try {
    history = answer_.get();
  } catch (const Failure& failure) {
    if (std::exchange(logged_failure_, failure.what()) != failure.what())
      log_warning("earlier heat cannot be read: {}", failure.what());
  }
  if (reader_.get_stop_token().stop_requested()) return true;
  kept_.push_front({awaited_, history ? std::move(history) : std::make_unique<stage::HeatHistory>()});
  if (kept_.size() > kKeptMax) kept_.pop_back();
  return true;
}

}  // namespace depthwall
