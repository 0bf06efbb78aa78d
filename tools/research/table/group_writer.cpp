#include "tools/research/table/group_writer.hpp"

#include <utility>

#include "common/base/parallel.hpp"

namespace depthwall::table {
namespace {

// Bounds memory: a group holds some 32 MB of cells, and as CSV about as much text.
constexpr unsigned kRunningGroupsMax = 14;

}  // namespace

GroupWriter::GroupWriter(const std::string& path, std::unique_ptr<Encoder> encoder)
    : file_(path), encoder_(std::move(encoder)), running_max_(std::min(usable_cores() + 1, kRunningGroupsMax)) {
  encoder_->begin(file_);
}

GroupWriter::~GroupWriter() {
  for (const std::shared_future<void>& group : running_) group.wait();
}

void GroupWriter::write(Rows rows) {
  if (rows.columns.empty() || rows.size() == 0) return;
  wait_until_running(running_max_ - 1);
  // Taken by value, so that a finished group holds neither its rows nor the group before it.
  const auto run = [this](Rows group, std::shared_future<void> before) {
    const Encoder::Append append_to = encoder_->encode(std::exchange(group, {}));
    if (before.valid()) std::exchange(before, {}).get();
    append_to(file_);
  };
  running_.emplace_back(std::async(std::launch::async, run, std::move(rows),
                                   running_.empty() ? std::shared_future<void>() : running_.back()));
}

void GroupWriter::close() {
  wait_until_running(0);
  encoder_->end(file_);
  file_.close();
}

// A failed group stays, so that close() cannot succeed after it.
void GroupWriter::wait_until_running(std::size_t groups) {
  for (; running_.size() > groups; running_.pop_front()) running_.front().get();
}

}  // namespace depthwall::table
