#include "node/recover/channel_keeper.hpp"

#include <fmt/core.h>

namespace depthwall {

ChannelKeeper::ChannelKeeper(Channel& channel, Repairs* repairs, const SessionTotals& totals)
    : channel_(channel), totals_(totals), session_(channel.sessions()) {
  if (repairs != nullptr) recovery_.emplace(*repairs, channel);
}

void ChannelKeeper::note_totals() {
  if (!totals_.ended_channels.contains(channel_.number())) {
    ended_at_ = 0;
  } else if (ended_at_ == 0) {
    ended_at_ = channel_.applied();
  }
}

void ChannelKeeper::note_cleared() {
  snapshot_.reset();
  snapshot_end_ = proven_at_ = behind_until_ = ended_at_ = 0;
}

int ChannelKeeper::load_snapshot(const WholeBooks& books, Nanos now) {
  if (!snapshot_) return 0;
  const bool is_whole = !has_channels(channel_.feed());
  if (!has_cleared_books_) {
    if (!channel_.is_drained()) return 1;
    snapshot_end_ = proven_at_ = behind_until_ = 0;
    has_cleared_books_ = true;
    is_whole ? books.clear() : channel_.clear_books();
  }
  if (channel_.is_clearing() || snapshot_->move_to(channel_) > 0 || !snapshot_->is_empty() || !channel_.is_drained())
    return 1;
  constexpr u64 kMessagesOfProof = 100;
  snapshot_end_ = snapshot_->next_sequence;
  proven_at_ = snapshot_->names_session ? 0 : snapshot_end_ + kMessagesOfProof;
  proven_by_ = is_whole ? kNever : now + kSilenceMax;  // One channel among many may be quiet for long.
  if (is_whole) books.continue_after(snapshot_end_ - 1);
  snapshot_.reset();
  channel_.finish_snapshot();
  return 1;
}

void ChannelKeeper::load(Snapshot snapshot) {
  snapshot_ = std::move(snapshot);
  has_cleared_books_ = false;
}

int ChannelKeeper::step(Sequencer& sequencer, const WholeBooks& books, Reload reload, Nanos now) {
  int work = 0;
  if (recovery_ && reload == Reload::kOver && !sequencer.awaits_new_session()) {
    work += recovery_->step(sequencer, needs_rebuilding(), now);
    if (std::optional<Snapshot> fetched = snapshot_ ? std::nullopt : recovery_->take_snapshot()) {
      if (sequencer.tap() != nullptr) sequencer.tap()->add_snapshot(channel_.number(), *fetched);
      load(std::move(*fetched));
    }
  }
  if (!sequencer.awaits_new_session()) work += load_snapshot(books, now);
  if (has_applied_last_message()) channel_.note_last_message();
  if (!channel_.is_caught_up()) behind_until_ = channel_.missing().announced();
  if (channel_.is_being_rebuilt()) behind_until_ = std::max(behind_until_, channel_.next_sequence() + 1);
  const bool is_heard = std::exchange(packets_heard_, channel_.packets_heard()) != channel_.packets_heard();
  if (is_heard && reload != Reload::kArchive) heard_at_ = now;
  return work;
}

bool ChannelKeeper::needs_rebuilding() const {
  if (channel_.mismatch()) return true;
  const bool has_damaged_packet = totals_.anomalies[Anomaly::kDamagedPacket] != 0;
  if (!has_channels(channel_.feed())) return has_damaged_packet || contradicts_snapshot();
  // IEX's replay would only bring a faulty message again.
  return is_suspect_in_engine() && (has_damaged_packet || !names_sessions(channel_.feed()));
}

// Another feed's or another day's snapshot disagrees with the lines almost at once. With channels, the engine marks
// the channel or the symbols itself.
bool ChannelKeeper::contradicts_snapshot() const {
  constexpr u64 kSoonAfter = 10'000;
  const AnomalyCounts& met = totals_.anomalies;
  return snapshot_end_ != 0 && !has_channels(channel_.feed()) &&
         totals_.first_suspect_sequence() < snapshot_end_ + kSoonAfter &&
         met[Anomaly::kUnknownOrder] + met[Anomaly::kDuplicateOrder] + met[Anomaly::kRenamedSymbol] != 0;
}

bool ChannelKeeper::has_applied_last_message() const {
  const bool said_last = has_context(channel_.feed()) ? ended_at_ != 0 && ended_at_ == channel_.applied()
                                                      : totals_.first_end == ~totals_.sequence;
  return said_last && channel_.is_settled();
}

bool ChannelKeeper::has_ended() const {
  return (channel_.session_ended() && channel_.is_settled()) || has_applied_last_message();
}

bool ChannelKeeper::has_suspect_lines() const {
  const SessionTracker& tracker = channel_.tracker();
  return channel_.mismatch() || channel_.is_contested() || tracker.ended_unsettled() || tracker.shared_its_line();
}

// By the capture's clock, which the other channels keep going.
bool ChannelKeeper::fell_silent_in_capture(const VenueFacts& venue) const {
  return venue.origin == Origin::kReplay && has_channels(channel_.feed()) &&
         channel_.silence_among_others() > 3 * kSilenceMax && !has_ended();
}

State ChannelKeeper::state(const VenueFacts& venue, Nanos now) const {
  if (channel_.is_clearing() || snapshot_ || venue.is_reloading)
    return venue.is_stalled ? State::kStale : State::kRecovering;
  const bool is_over = venue.has_finished && channel_.is_settled();
  if (venue.is_suspect || channel_.first_gap() || has_suspect_lines() || channel_.saw_unsequenced() ||
      is_suspect_in_engine() || contradicts_snapshot() || channel_.foreign_product() ||
      (is_over && channel_.is_being_rebuilt())) {
    return State::kIncomplete;
  }
  if (venue.is_stalled) return State::kStale;
  const bool is_behind = !channel_.is_caught_up() || (!channel_.is_drained() && channel_.applied() + 1 < behind_until_);
  const bool is_unproven = channel_.applied() < proven_at_ && now < proven_by_ && !has_ended();
  if (is_behind || is_unproven || channel_.is_paused()) return State::kRecovering;
  if (fell_silent_in_capture(venue)) return State::kStale;
  if (is_over || has_ended()) return State::kClosed;
  if (venue.origin == Origin::kNetwork && (!heard_at_ || now - *heard_at_ > kSilenceMax)) return State::kStale;
  return channel_.is_being_rebuilt() || channel_.tracker().is_challenged() ? State::kRecovering : State::kLive;
}

void ChannelKeeper::explain(const VenueFacts& venue, std::vector<std::string>& suspicions) const {
  const auto say = [&](const std::string& sentence) {
    const Feed feed = channel_.feed();
    suspicions.push_back(has_channels(feed) ? channel_name(feed, channel_.number()) + ": " + sentence : sentence);
  };
  if (const std::optional<Gap> gap = channel_.first_gap()) {
    const GapList& gaps = channel_.gaps();
    std::string sentence = gap->first == 1
                               ? fmt::format("the input begins mid-session, at sequence {}", gap->last + 1)
                               : fmt::format("a gap: sequences {} to {} are missing", gap->first, gap->last);
    if (gaps.gaps() > 1)
      sentence += fmt::format(" ({} gaps and {} messages in all: {})", gaps.gaps(), gaps.messages(), gaps.ranges());
    say(sentence);
  } else if (venue.has_finished && channel_.is_settled() && channel_.is_being_rebuilt()) {
    say("the input ends before the exchange has sent its books");
  }
  if (const std::optional<Gap>& messages = channel_.mismatch()) {
    say(fmt::format("the lines differ: two copies disagree at sequences {} to {}, and either may be the wrong one",
                    messages->first, messages->last));
  }
  if (channel_.is_contested())
    say("lines A and B carry different feeds, and neither came first; check their addresses");
  if (channel_.tracker().ended_unsettled())
    say("the input ends on packets that do not fit its session; they may be strays, or the start of another");
  if (channel_.tracker().shared_its_line())
    say("two sessions ran side by side on one address, so they may be two venues; these books are the later one's");
  if (const std::optional<u8> product = channel_.foreign_product())
    say(fmt::format("it is NYSE's product {}, not an Integrated feed", *product));
  if (fell_silent_in_capture(venue))
    say(fmt::format("nothing has come on it for {} s of the capture", channel_.silence_among_others() / kSecond));
  if (channel_.saw_unsequenced()) say("packets carry sequence number 0, so loss cannot be ruled out");
  if (contradicts_snapshot()) say("the lines contradict the snapshot; is --snapshot this feed's server?");
  if (has_channels(channel_.feed()) && is_suspect_in_engine()) say("a faulty message may concern any of its symbols");
}

}  // namespace depthwall
