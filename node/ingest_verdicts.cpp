// How far an Ingest's books can be trusted, and why: its channels' states, and the sentences that explain them.
#include <fmt/core.h>

#include <algorithm>

#include "common/market/market_text.hpp"
#include "node/ingest.hpp"

namespace depthwall {

namespace {

struct AnomalyText {
  std::string_view label;
  std::string_view meaning;
};

constexpr std::array<AnomalyText, kAnomalies> kAnomalyTexts{{
    {"unknown_type", "messages of an unknown type, skipped"},
    {"extended", "messages longer than their known layout"},
    {"shortened", "messages shorter than their known layout, but with every field that is read"},
    {"other_market", "operational halts of another market, skipped (see --market)"},
    {"unlisted_code", "fields with an unlisted code"},
    {"unknown_order", "messages for an unknown order"},
    {"duplicate_order", "duplicate adds of a live order"},
    {"excess_shares", "messages taking more shares than remained"},
    {"unusable_field", "messages with an unusable side or price"},
    {"no_mapping", "messages whose symbol mapping is missing, so that their name and price are unknown"},
    {"renamed_symbol", "messages naming a symbol differently than before"},
    {"doubted", "messages at which their file left a book in doubt"},
    {"order_table_full", "orders that did not fit (raise --max-orders)"},
    {"level_pool_full", "book sides that could not grow (raise --max-levels)"},
    {"lost", "messages missing from the sequence"},
    {"truncated_message", "messages too short for their type"},
    {"damaged_packet", "packets whose contents disagree with their header"},
    {"no_symbol", "messages with a blank symbol, or past the limit on symbols"},
}};

void describe(const AnomalyCounts& anomalies, Anomaly first, Anomaly last, std::vector<std::string>& lines) {
  for (auto i = static_cast<u32>(first); i <= static_cast<u32>(last); ++i) {
    if (anomalies.counts[i] == 0 || static_cast<Anomaly>(i) == Anomaly::kLost)
      continue;  // The sequencer tells of gaps.
    lines.push_back(fmt::format("{}: {}", kAnomalyTexts[i].meaning, anomalies.counts[i]));
  }
}

}  // namespace

std::string_view name_of(Anomaly anomaly) { return kAnomalyTexts.at(static_cast<u32>(anomaly)).label; }

bool Ingest::ends_inside_event() const { return totals_.open_events != 0 && finished(); }

bool Ingest::has_session_ended() const {
  const auto has_ended = [&](const Channel* one) { return keepers_[one->number()]->has_ended(); };
  // IEX keeps some channels in reserve, with only heartbeats on them.
  const auto is_done = [&](const Channel* one) { return has_ended(one) || one->missing().announced() == 1; };
  return std::ranges::any_of(sequencer_.channels(), has_ended) && std::ranges::all_of(sequencer_.channels(), is_done);
}

bool Ingest::ends_with_last_message() const { return totals_.first_end != 0 && ~totals_.first_end == totals_.sequence; }

// A replay of a file of messages ends its session wherever its file ends.
bool Ingest::has_day_ended() const {
  const bool is_replay = traits_of(sequencer_.feed()).has_message_files && sequencer_.origin() == Origin::kReplay;
  return has_session_ended() && (!is_replay || ends_with_last_message());
}

bool Ingest::is_cut_short() const {
  return (finished() || (sequencer_.origin() == Origin::kReplay && has_session_ended())) && !has_day_ended();
}

// Where a file names no session, nothing else says whose the later messages are.
bool Ingest::goes_on_after_its_day() const {
  return totals_.first_end != 0 && totals_.sequence > ~totals_.first_end + 1 && sequencer_.session() == SessionId{};
}

// A file of messages has no sequence, so an unknown order is the only sign that it began in mid-session.
bool Ingest::lacks_its_start() const {
  return traits_of(sequencer_.feed()).has_message_files && sequencer_.counters().sessions == 0 &&
         totals_.last_start == 0 && totals_.anomalies[Anomaly::kUnknownOrder] != 0;
}

// A snapshot stands for the spin, if it has any status at all.
ChannelSet Ingest::spun_channels() const {
  if (totals_.has_had_opening_spin()) return ChannelSet::all();
  const bool may_trade = starts_suspended(sequencer_.feed()) || totals_.first_hours != 0;
  if (totals_.first_trading == 0 || !may_trade) return {};
  ChannelSet spun{};
  for (const Channel* channel : sequencer_.channels()) {
    if (keepers_[channel->number()]->has_loaded()) spun.add(channel->number());
  }
  return spun;
}

ChannelSet Ingest::suspect_channels() const {
  ChannelSet suspect{};
  for (const auto& [channel, state] : channels(0)) {
    if (!is_trusted(state) && (state != State::kRecovering || finished())) suspect.add(channel);
  }
  return suspect;
}

bool Ingest::is_doubted_as_a_whole() const {
  return dialect_.is_foreign() || dialect_.has_turned_foreign() || totals_.holds_two_days() ||
         !timekeeper_.suspicion().empty() || goes_on_after_its_day() || is_asked_before_rebuild();
}

ChannelSet Ingest::doubted_channels() const {
  if (is_doubted_as_a_whole()) return ChannelSet::all();
  ChannelSet doubted{};
  for (const Channel* channel : sequencer_.channels()) {
    if (keepers_[channel->number()]->has_suspect_lines() || channel->saw_unsequenced() || channel->foreign_product())
      doubted.add(channel->number());
  }
  return doubted;
}

SessionVerdict Ingest::verdict() const {
  SessionVerdict verdict =
      asked_verdict_ ? *asked_verdict_
                     : SessionVerdict{sessions_suspicions(), suspect_channels(), spun_channels(), has_day_ended()};
  if (asked_ && !asked_->suspicion().empty()) verdict.suspicions.push_back(asked_->suspicion());
  return verdict;
}

VenueFacts Ingest::facts(Nanos now) const {
  // With channels, the engine says which of them each other anomaly concerns.
  const bool is_odd = !has_channels(sequencer_.feed()) && totals_.anomalies.make_venue_suspect();
  return {is_odd || is_doubted_as_a_whole() || !source_->damage().empty() || lacks_its_start() || ends_inside_event(),
          is_stalled(now), has_read_all(), source_->origin(), source_->reload() != Reload::kOver};
}

std::span<const ChannelStatus> Ingest::channels(Nanos now) const {
  const VenueFacts venue = facts(now);
  const bool has_ended = sequencer_.channels().size() > 1 && has_session_ended();
  statuses_.clear();
  for (const Channel* channel : sequencer_.channels()) {
    const ChannelKeeper& keeper = *keepers_[channel->number()];
    const bool was_unused = has_ended && channel->missing().announced() == 1;
    statuses_.push_back({channel->number(), was_unused ? State::kClosed : keeper.state(venue, now)});
  }
  if (has_summary_channel(sequencer_.feed())) mark_summary_channels();
  return statuses_;
}

// Until a symbol's first order, the engine may take it for the summary channel's, while it could be any other's.
void Ingest::mark_summary_channels() const {
  const SummaryChannels& summaries = sequencer_.summary_channels();
  std::optional<State> worst = unheard_addresses() == 0 ? std::nullopt : std::optional(State::kStale);
  for (const auto& [channel, state] : statuses_) {
    if (!summaries.includes(channel)) worst = worse_of(worst.value_or(state), state);
  }
  for (auto& [channel, state] : statuses_) {
    if (summaries.includes(channel) || (summaries.may_include(channel) && !keepers_[channel]->has_loaded()))
      state = worst.value_or(State::kStale);
  }
}

u32 Ingest::unheard_addresses() const {
  if (!has_channels(sequencer_.feed()) || (source_->origin() != Origin::kNetwork && !is_archive_)) return 0;
  return source_->addresses() - std::min(source_->addresses(), sequencer_.addresses_heard());
}

State Ingest::state_given(std::span<const ChannelStatus> all) const {
  State worst = State::kClosed;
  if (unheard_addresses() != 0 || (all.empty() && !source_->finished())) {
    worst = source_->origin() == Origin::kNetwork ? State::kStale : State::kRecovering;
  }
  if (all.empty() && !source_->damage().empty()) worst = State::kIncomplete;
  if (sequencer_.may_lack_channel()) worst = worse_of(worst, State::kRecovering);
  for (const ChannelStatus& channel : all) worst = worse_of(worst, channel.state);
  return worst;
}

std::vector<std::string> Ingest::suspicions() const { return verdict().suspicions; }

std::vector<std::string> Ingest::sessions_suspicions() const {
  std::vector<std::string> lines;
  if (dialect_.is_foreign() || dialect_.has_turned_foreign()) {
    lines.push_back(
        fmt::format("{} of {} messages are of an unknown type or the wrong length, so {} another version or "
                    "dialect of {}",
                    dialect_.unread(), dialect_.messages(), dialect_.is_foreign() ? "this is" : "it ends in",
                    name_of(sequencer_.feed())));
  }
  if (std::string damage = source_->damage(); !damage.empty()) lines.push_back(std::move(damage));
  for (const Channel* channel : sequencer_.channels()) {
    if (!sequencer_.summary_channels().includes(channel->number()))
      keepers_[channel->number()]->explain(facts(0), lines);
  }
  if (const u32 unheard = unheard_addresses(); unheard != 0 && !sequencer_.channels().empty())
    lines.push_back(fmt::format("nothing has come on {} of the lines' {} addresses", unheard, source_->addresses()));
  if (totals_.holds_two_days())
    lines.push_back(fmt::format("a second day begins at sequence {}, in the same session", totals_.last_start));
  if (!timekeeper_.suspicion().empty()) lines.push_back(timekeeper_.suspicion());
  if (is_asked_before_rebuild())
    lines.push_back(
        fmt::format("the node's books began from a snapshot, and hold only from {}", format_instant(rebuilt_at_)));
  if (goes_on_after_its_day())
    lines.push_back(
        fmt::format("messages follow the day's last, at sequence {}, with no start of another", ~totals_.first_end));
  if (lacks_its_start())
    lines.emplace_back("the file has unknown orders and no start of day, so any book may lack earlier orders");
  if (ends_inside_event()) lines.emplace_back("the input ends in the middle of an event");
  describe(totals_.anomalies, Anomaly::kUnknownOrder, Anomaly::kNoSymbol, lines);
  if (const u64 first = totals_.first_suspect_sequence(); first != 0) {
    lines.push_back(fmt::format("the first message that put a book in doubt is at sequence {}", first));
  }
  return lines;
}

std::vector<std::string> Ingest::notices() const {
  std::vector<std::string> lines;
  if (std::string notice = source_->notice(); !notice.empty()) lines.push_back(std::move(notice));
  const SequencerCounters& counters = sequencer_.counters();
  if (counters.sessions > 1 && !asked_)
    lines.push_back(fmt::format("{} sessions; each one's books replace those of the one before", counters.sessions));
  if (counters.channel_restarts > 0)
    lines.push_back(fmt::format("times that one channel began again, with empty books: {}", counters.channel_restarts));
  if (source_->origin() != Origin::kNetwork) {  // A node logs these as they happen.
    for (const auto& [stray, packets] : sequencer_.strays().all())
      lines.push_back(depthwall::describe(sequencer_.feed(), stray, packets));
  }
  if (counters.malformed > 0) lines.push_back(fmt::format("malformed packets, skipped: {}", counters.malformed));
  describe(totals_.anomalies, Anomaly::kUnknownType, Anomaly::kUnlistedCode, lines);
  return lines;
}

bool Ingest::is_clear_of_asked_time(Nanos now) {
  if (!is_archive_ || !asked_ || asked_verdict_ || !has_passed() || asked_->until() < span().first) return false;
  return !sequencer_.awaits_new_session() && !is_loading_any() && passed_.is_clear(sequencer_, source_->gap_clock(now));
}

void Ingest::answer_asked_time(const Handlers& handlers) {
  const SessionVerdict now = verdict();
  asked_verdict_ = now;
  if (asked_) asked_->pass(span());
  source_->skip_session();
  if (handlers.on_session_end) handlers.on_session_end(now);
}

void Ingest::end_session(const Handlers& handlers) {
  if (source_->origin() == Origin::kNetwork) return;
  SessionVerdict ended = std::exchange(last_verdict_, {});
  ended.spun_channels = spun_channels();
  ended.has_ended |= ends_with_last_message();
  // Whatever came to light since it was last judged.
  const u64 lost = sequencer_.counters().lost - lost_by_last_verdict_;
  if (lost != 0) ended.suspicions.push_back(fmt::format("messages missing at the end of the session: {}", lost));
  ended.suspect_channels.add(lost != 0 || facts(0).is_suspect ? ChannelSet::all() : totals_.suspect_channels);
  if (std::string damage = source_->damage(); ended.suspicions.empty() && !damage.empty())
    ended.suspicions.push_back(std::move(damage));
  if (ended.suspicions.empty())
    describe(totals_.anomalies, Anomaly::kUnknownOrder, Anomaly::kNoSymbol, ended.suspicions);
  if (asked_ && clock().has_begun()) {
    SessionSpan covered = span();
    covered.has_end = ended.has_ended;
    if (asked_->end_session(covered, has_passed(), timekeeper_.next_span())) asked_verdict_ = ended;
  }
  if (handlers.on_session_end) handlers.on_session_end(ended);
}

}  // namespace depthwall
