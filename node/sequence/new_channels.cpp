#include "node/sequence/new_channels.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {

void NewChannels::report(u8 channel, Newcomer& newcomer) {
  for (const Line line : {kLineA, kLineB})
    venue_.strays.add({Stray::Kind::kUnknownChannel, line, channel}, std::exchange(newcomer.unreported[line], 0));
}

std::vector<Suspect> NewChannels::add(u8 channel, const Arrival& arrival, ByteView packet, bool may_join,
                                      bool opens_with_others) {
  constexpr Nanos kLongerThanBurst = 250 * kMillisecond;
  constexpr std::size_t kKeptOfForeign = 256;
  constexpr u32 kLeapsOfRealChannel = 4;
  const u64 sequence = arrival.header.sequence;
  if (const auto known = waiting_.find(channel); known != waiting_.end()) {
    Newcomer& earlier = known->second;
    const u64 next = std::ranges::max(earlier.next);
    const bool is_far = sequence > next + kFarSequence || sequence + kFarSequence < next;
    const bool has_restarted = sequence + kOrdinaryLoss < earlier.next[arrival.line] ||
                               (sequence < next && arrival.at - earlier.heard_at > venue_.patience());
    if (is_far || has_restarted) {
      report(channel, earlier);
      waiting_.erase(known);
    }
  }
  Newcomer& newcomer = waiting_.try_emplace(channel, venue_, arrival).first->second;
  u64& next = newcomer.next[arrival.line];
  // A few strays may well be in order, but seldom with nothing between them.
  newcomer.leaps += next != 0 && sequence > next ? 1 : 0;
  const bool follows = next != 0 && (sequence == next || newcomer.leaps >= kLeapsOfRealChannel);
  const bool opens_on_both_lines = newcomer.opens && opens_with_others && newcomer.next[other_line(arrival.line)] != 0;
  const bool is_confirmed = follows || opens_on_both_lines;
  newcomer.confirmations += is_confirmed ? 1 : 0;
  newcomer.has_gone_on |= is_confirmed && may_join;
  next = std::max(next, arrival.end());
  newcomer.heard_at = arrival.at;
  ++newcomer.unreported[arrival.line];
  newcomer.kept.add(arrival, packet);
  std::vector<Suspect> believed;
  if (!may_join && newcomer.kept.packets().size() > kKeptOfForeign) newcomer.kept.drop_oldest();
  if (!may_join && arrival.at - newcomer.since > venue_.patience()) report(channel, newcomer);
  // In mid-session, two strays may follow each other by chance.
  const bool has_lasted = newcomer.confirmations > 1 && arrival.at - newcomer.since >= kLongerThanBurst;
  if (!may_join || !is_confirmed || (!newcomer.opens && !has_lasted)) return believed;
  newcomer.kept.release_into(believed);
  waiting_.erase(channel);
  return believed;
}

// One that has stopped keeps its first packets, since a capture may hold no heartbeats between them and the next.
std::vector<Suspect> NewChannels::review(bool no_more_input) {
  std::vector<Suspect> believed;
  for (auto& [channel, newcomer] : waiting_) {
    const bool has_stopped = venue_.heard_at - newcomer.heard_at >= kHeartbeatOverdue;
    if (no_more_input && newcomer.has_gone_on && !has_stopped) {
      newcomer.kept.release_into(believed);
    } else if (no_more_input || venue_.now - newcomer.heard_at >= kHeartbeatOverdue) {
      report(channel, newcomer);
      newcomer.has_gone_on = false;
    }
  }
  std::erase_if(waiting_, [&](const auto& entry) {
    const Newcomer& newcomer = entry.second;
    return no_more_input || (!newcomer.opens && venue_.heard_at - newcomer.heard_at >= kSessionSilence);
  });
  return believed;
}

bool NewChannels::is_any_likely() const {
  return std::ranges::any_of(waiting_, [](const auto& entry) { return entry.second.has_gone_on; });
}

}  // namespace depthwall
