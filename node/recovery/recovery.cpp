#include "node/recovery/recovery.hpp"

#include "common/service/log.hpp"

namespace depthwall {
namespace {

// Refills are spaced from the first of these, doubling. A server that is down is still tried often.
constexpr Nanos kSpacingLeast = kSecond;
constexpr Nanos kSpacingAfterFailureMost = 30 * kSecond;
constexpr Nanos kSpacingMost = 10 * kMinute;
constexpr Nanos kCalm = kMinute;  // So long without need of one starts the spacing again.

}  // namespace

Recovery::Recovery(RecoveryConfig config, Feed feed, u32 orders_max)
    : config_(std::move(config)), snapshot_bytes_max_(std::size_t{42} * orders_max + std::size_t{256} * kSymbolsMax) {
  // A replay costs the books nothing, unlike a snapshot, and is much quicker than many requests.
  constexpr u64 kGapBeforeReplay = 2000;
  if (feed != Feed::kItch && config_.refill) config_.requests.gap_messages_max = kGapBeforeReplay;
  if (config_.rerequest) requests_.emplace(config_.rerequest, config_.requests);
}

bool Recovery::is_stuck(const Sequencer& sequencer, Nanos now) {
  const u64 expected = sequencer.next_sequence();
  if (!sequencer.has_open_gap() || expected >= sequencer.overdue_below()) return false;
  if (expected >= behind_below_) {
    behind_below_ = sequencer.overdue_below();
    behind_since_ = now;
  }
  // Half the buffer is kept for the packets that come during a refill.
  return !requests_ || requests_->has_failed(sequencer, now) || sequencer.buffer_fill() >= 0.5 ||
         now - behind_since_ >= std::max(kBehindMax, config_.requests.patience);
}

void Recovery::begin_refill(const Sequencer& sequencer, bool books_are_wrong, Nanos now) {
  const bool is_glimpse = sequencer.feed() == Feed::kItch;
  log_info("{}: fetching {}, with the books at sequence {} and the lines at {}", config_.venue,
           is_glimpse ? "a snapshot" : "a replay", sequencer.next_sequence() - 1, sequencer.missing().announced() - 1);
  refill_ = is_glimpse ? fetch_glimpse(config_.refill, config_.credentials, snapshot_bytes_max_, now)
                       : fetch_iex_replay(config_.refill, sequencer, books_are_wrong, now);
  if (now > refill_at_ + kCalm) refill_spacing_ = 0;
  ++counters_.refills;
}

void Recovery::end_refill(RefillOutcome outcome, Nanos now) {
  refill_.reset();
  behind_below_ = 0;
  has_refill_failed_ = !outcome.failure.empty();
  patch_at_ = now + kSpacingLeast / 10;
  if (!has_refill_failed_ && !outcome.rebuilds_books) return;
  const Nanos least = outcome.is_refusal ? kSpacingAfterFailureMost : kSpacingLeast;
  const Nanos most = has_refill_failed_ && !outcome.is_refusal ? kSpacingAfterFailureMost : kSpacingMost;
  refill_spacing_ = std::clamp(2 * refill_spacing_, least, most);
  refill_at_ = now + refill_spacing_;
  if (has_refill_failed_) {
    patch_at_ = refill_at_;
    ++counters_.refills_failed;
    log_warning("{}: that failed: {}; the next try is in {} s", config_.venue, outcome.failure,
                refill_spacing_ / kSecond);
  } else if (outcome.snapshot) {
    log_info("{}: the snapshot has {} messages, up to sequence {}", config_.venue, outcome.snapshot->messages(),
             outcome.snapshot->next_sequence - 1);
    snapshot_ = std::move(outcome.snapshot);
  }
}

void Recovery::escalate(Sequencer& sequencer, bool is_damaged, Nanos now) {
  const bool is_stuck_now = is_stuck(sequencer, now);
  const bool books_are_wrong = is_damaged || sequencer.first_gap();
  const Nanos allowed_at = sequencer.feed() == Feed::kItch || books_are_wrong ? refill_at_ : patch_at_;
  if (config_.refill && now >= allowed_at) {
    if (is_stuck_now || books_are_wrong) begin_refill(sequencer, books_are_wrong, now);
    return;
  }
  const bool refill_is_near = config_.refill && !has_refill_failed_ && allowed_at - now <= kSpacingLeast;
  if (is_stuck_now && !refill_is_near) sequencer.give_up_gap();
}

int Recovery::step(Sequencer& sequencer, bool is_damaged, Nanos now) {
  if (std::exchange(sessions_, sequencer.counters().sessions) != sequencer.counters().sessions) {
    if (requests_) requests_->forget_session();
    refill_.reset();
    behind_below_ = 0;
    refill_at_ = patch_at_ = refill_spacing_ = 0;
  }
  if (sequencer.awaits_new_session()) return 0;
  const u64 expected = sequencer.next_sequence();
  int work = 0;
  if (requests_) {
    work += requests_->step(sequencer, refill_ ? refill_->covers_until() : 0, now);
    counters_.requests = requests_->requests();
  }
  if (refill_) {
    work += refill_->step(sequencer, now);
    if (std::optional<RefillOutcome>& outcome = refill_->outcome) end_refill(std::move(*outcome), now);
  } else if (!sequencer.is_paused()) {
    escalate(sequencer, is_damaged, now);
  }
  return work + (sequencer.next_sequence() == expected ? 0 : 1);
}

}  // namespace depthwall
