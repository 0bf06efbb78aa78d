#include "node/recover/recovery.hpp"

#include <algorithm>

#include "common/service/log.hpp"

namespace depthwall {
namespace {

// Snapshot recoveries are spaced from the first of these, doubling. A server that is down is still tried often.
constexpr Nanos kSpacingLeast = kSecond;
constexpr Nanos kSpacingAfterFailureMost = 30 * kSecond;
constexpr Nanos kSpacingMost = 10 * kMinute;
constexpr Nanos kCalm = kMinute;  // So long without need of one starts the spacing again.

}  // namespace

Repairs::Repairs(RecoveryConfig config, Feed feed, u32 orders_max)
    : config_(std::move(config)),
      protocol_(speak_protocol(feed, config_, std::size_t{46} * orders_max + std::size_t{256} * kSymbolsMax)),
      pace_(config_.requests) {}

int Repairs::look(Sequencer& sequencer, Nanos now) {
  has_looked_ = now >= look_at_ && !sequencer.awaits_new_session();
  if (!has_looked_) return 0;
  // Each look is a system call. With no gap, only replies that came too late can be waiting.
  const auto lacks_some = [](const Channel* channel) { return !channel->missing().ranges().empty(); };
  look_at_ = now + (std::ranges::any_of(sequencer.channels(), lacks_some) ? 20 * kMicrosecond : kMillisecond);
  return protocol_->receive(sequencer, now);
}

Recovery::Recovery(Repairs& repairs, Channel& channel)
    : repairs_(repairs),
      channel_(channel),
      title_(repairs.config_.venue +
             (has_channels(channel.feed()) ? ", " + channel_name(channel.feed(), channel.number()) : "")),
      has_snapshot_server_(repairs.config_.snapshot_server_of(channel.number()) != nullptr ||
                           repairs.config_.snap_server_of(channel.number()) != nullptr),
      replays_gaps_(repairs.protocol_->terms().replays_gaps) {
  const RepairProtocol::Terms terms = repairs.protocol_->terms();
  RequestLimits limits = repairs.config_.requests;
  if (has_snapshot_server_) limits.gap_messages_max = std::min(limits.gap_messages_max, terms.gap_before_snapshot);
  if (terms.takes_requests) requests_.emplace(*repairs.protocol_, repairs.pace_, limits);
  if (channel.sessions() > 1) repairs.protocol_->forget_session();
}

std::string_view Recovery::why_stuck(Nanos now) {
  const u64 expected = channel_.next_sequence();
  if (!channel_.has_open_gap() || expected >= channel_.overdue_below()) return {};
  if (expected >= behind_below_) {
    behind_below_ = channel_.overdue_below();
    behind_since_ = now;
  }
  if (channel_.suspects_gap() && channel_.buffer_fill() < 0.5) return {};
  if (!requests_) return "there is no server for re-requests";
  if (const std::string_view failure = requests_->failure(channel_, now); !failure.empty()) return failure;
  // Half the buffer is kept for the packets that come during snapshot recovery.
  if (channel_.buffer_fill() >= 0.5) return "half of --buffer-mb is waiting behind it";
  const bool is_behind = now - behind_since_ >= std::max(kBehindMax, repairs_.config_.requests.patience);
  return is_behind ? "re-requests fell too far behind" : "";
}

// Gaps can be given up by the thousand, so a reason is repeated only after a while.
void Recovery::give_up(std::string_view why, Nanos now) {
  if (Nanos& again_at = log_again_at_[why]; now >= again_at) {
    log_warning("{}: giving up sequences {} to {}: {}", title_, channel_.next_sequence(), channel_.gap_end() - 1, why);
    again_at = now + kCalm;
  }
  channel_.give_up_gap();
}

void Recovery::begin_snapshot(bool books_are_wrong, Nanos now) {
  attempt_ = repairs_.protocol_->recover(channel_, books_are_wrong, now);
  log_info("{}: fetching {}, with the books at sequence {} and the lines at {}", title_,
           attempt_->is_replay() ? "a replay" : "a snapshot", channel_.next_sequence() - 1,
           channel_.missing().announced() - 1);
  if (now > snapshot_at_ + kCalm) snapshot_spacing_ = 0;
  ++repairs_.snapshots_;
}

void Recovery::end_snapshot(RecoveryOutcome outcome, Nanos now) {
  attempt_.reset();
  if (!outcome.snapshot) channel_.resume();
  behind_below_ = 0;
  has_snapshot_failed_ = !outcome.failure.empty();
  patch_at_ = now + kSpacingLeast / 10;
  if (!has_snapshot_failed_ && !outcome.rebuilds_books) return;
  const Nanos least = outcome.is_refusal ? kSpacingAfterFailureMost : kSpacingLeast;
  const Nanos most = has_snapshot_failed_ && !outcome.is_refusal ? kSpacingAfterFailureMost : kSpacingMost;
  snapshot_spacing_ = std::clamp(2 * snapshot_spacing_, least, most);
  snapshot_at_ = now + snapshot_spacing_;
  if (has_snapshot_failed_) {
    patch_at_ = snapshot_at_;
    ++repairs_.snapshots_failed_;
    repairs_.protocol_->note_failed_recovery(channel_.number());
    log_warning("{}: that failed: {}; the next try is in {} s", title_, outcome.failure, snapshot_spacing_ / kSecond);
  } else if (outcome.snapshot) {
    log_info("{}: the snapshot has {} messages, up to sequence {}", title_, outcome.snapshot->messages(),
             outcome.snapshot->next_sequence - 1);
    snapshot_ = std::move(outcome.snapshot);
  }
}

void Recovery::escalate(bool is_damaged, Nanos now) {
  const std::string_view why = why_stuck(now);
  const bool books_are_wrong = is_damaged || channel_.first_gap();
  const Nanos allowed_at = !replays_gaps_ || books_are_wrong ? snapshot_at_ : patch_at_;
  if (has_snapshot_server_ && now >= allowed_at) {
    if (!why.empty() || books_are_wrong) begin_snapshot(books_are_wrong, now);
    return;
  }
  const bool snapshot_is_near = has_snapshot_server_ && !has_snapshot_failed_ && allowed_at - now <= kSpacingLeast;
  if (!why.empty() && !snapshot_is_near) give_up(why, now);
}

int Recovery::step(Sequencer& sequencer, bool is_damaged, Nanos now) {
  if (channel_.is_clearing() || channel_.tracker().may_have_restarted()) return 0;
  const u64 expected = channel_.next_sequence();
  int work =
      requests_ && repairs_.has_looked_ ? requests_->ask(channel_, attempt_ ? attempt_->covers_until() : 0, now) : 0;
  if (attempt_) {
    work += attempt_->step(sequencer, channel_, now);
    if (std::optional<RecoveryOutcome>& outcome = attempt_->outcome) end_snapshot(std::move(*outcome), now);
  } else if (!channel_.is_paused()) {
    escalate(is_damaged, now);
  }
  return work + (channel_.next_sequence() == expected ? 0 : 1);
}

}  // namespace depthwall
