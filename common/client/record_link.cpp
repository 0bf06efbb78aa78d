#include "common/client/record_link.hpp"

#include <algorithm>
#include <utility>

namespace depthwall::client {

namespace {

constexpr std::size_t kChannelColumn = 1;

}  // namespace

RecordLink::RecordLink(const Endpoint& endpoint, control::Request request, bool tries_shared_memory,
                       Clock::duration patience)
    : connection_(endpoint), give_up_at_(Clock::now() + patience) {
  layout_->schema = request.records().schema();
  if (tries_shared_memory) *request.mutable_records()->mutable_mailbox() = mailbox_.emplace().address();
  connection_.send(request);
}

void RecordLink::refuse(const std::string& why) {
  failure_ = why;
  was_refused_ = true;
}

std::optional<control::Reply> RecordLink::next_reply(Clock::time_point deadline, std::span<const char>& cells) {
  if (mailbox_ && layout_->is_shared_memory) return mailbox_->receive(deadline, cells);
  std::optional<Answer> answer = connection_.receive(deadline);
  return answer ? std::optional(std::move(answer->reply)) : std::nullopt;
}

void RecordLink::greet(const control::Records& records) {
  layout_->venue = records.venue();
  layout_->is_shared_memory = records.shared_memory();
  unknown_.assign(records.unknown().begin(), records.unknown().end());
  if (!records.shared_memory()) return mailbox_.reset();
  if (!mailbox_ || !mailbox_->open()) refuse("its shared memory cannot be opened; turn that off in the subscription");
}

// They are checked after they are copied, since the node can still write to shared memory.
bool RecordLink::add_cells(std::span<const char> bytes) {
  const std::size_t width = layout_->columns.size();
  if (width == 0 || bytes.size() % (width * sizeof(std::int64_t)) != 0) return false;
  const std::span cells(reinterpret_cast<const std::int64_t*>(bytes.data()), bytes.size() / sizeof(std::int64_t));
  auto row = batch_.cells.insert(batch_.cells.end(), cells.data(), std::to_address(cells.end()));
  std::vector<std::size_t> word_columns;
  for (std::size_t column = 0; column < width; ++column) {
    if (layout_->columns[column].type() == control::Records::Column::WORD) word_columns.push_back(column);
  }
  std::erase(word_columns, kChannelColumn);
  const std::uint64_t words = layout_->words.size();
  bool are_known = true;
  for (; row != batch_.cells.end(); row += static_cast<std::ptrdiff_t>(width)) {
    for (const std::size_t column : word_columns)
      are_known &= static_cast<std::uint64_t>(std::to_address(row)[column]) < words;
  }
  return are_known;
}

// Returns whether the batch is whole.
bool RecordLink::add(control::Records& records, std::span<const char> cells) {
  if (!records.venue().empty()) greet(records);
  if (records.columns_size() + records.words_size() != 0) {
    if (layout_.use_count() > 1) layout_ = std::make_shared<RecordLayout>(*layout_);
    layout_->columns.insert(layout_->columns.end(), records.columns().begin(), records.columns().end());
    layout_->words.insert(layout_->words.end(), records.words().begin(), records.words().end());
  }
  if (!records.state().empty()) state_ = records.state();
  if (records.first())
    batch_ = {.snapshot = records.snapshot(), .missed{records.missed().begin(), records.missed().end()}};
  if (cells.empty()) cells = records.cells();
  if (!cells.empty() && !add_cells(cells)) refuse("its records do not fit their columns");
  if (!records.last() || was_refused_) return false;
  if (records.has_position()) batch_.position = std::move(*records.mutable_position());
  batch_.state = state_;
  batch_.unknown = std::exchange(unknown_, {});
  batch_.layout = layout_;
  return true;
}

std::optional<Batch> RecordLink::receive(Clock::time_point deadline) {
  while (failure_.empty()) {
    std::span<const char> cells;
    std::optional<control::Reply> reply = next_reply(std::min(deadline, give_up_at_), cells);
    const Clock::time_point now = Clock::now();
    if (!reply) {
      if (now >= give_up_at_) failure_ = layout_->venue.empty() ? "no answer" : "it fell silent";
      if (connection_.has_hung_up() || (mailbox_ && mailbox_->has_hung_up())) failure_ = "it hung up";
      break;
    }
    give_up_at_ = now + kSilenceMax;
    if (reply->has_error()) {
      refuse(reply->error());
    } else if (add(*reply->mutable_records(), cells)) {
      return std::exchange(batch_, {});
    }
  }
  return {};
}

}  // namespace depthwall::client
