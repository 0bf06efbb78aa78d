#include "node/recover/rerequester.hpp"

#include <algorithm>
#include <numeric>

namespace depthwall {

std::string_view Rerequester::failure(const Channel& channel, Nanos now) const {
  constexpr u32 kTimesLeast = 3;  // So that a process that was frozen does not blame the server.
  if (channel.gap_end() - channel.next_sequence() > limits_.gap_messages_max) return "the gap is too long to ask for";
  if (channel.is_unavailable(channel.next_sequence())) return "the exchange no longer has the messages";
  const auto asked = asked_.find(channel.next_sequence());
  const bool is_unanswered =
      asked != asked_.end() && asked->second.times >= kTimesLeast && now - asked->second.first_at >= limits_.patience;
  return is_unanswered ? "re-requests went unanswered" : "";
}

// False while the last request may still be answered.
bool Rerequester::note_asking(u64 first, Nanos now) {
  Asked& asked = asked_.try_emplace(first, Asked{now, now, 0, 0}).first->second;
  if (asked.again_at > now) return false;
  asked.again_at = now + std::min(kFirstRetry << std::min(asked.times++, 8U), kSlowestRetry);
  return true;
}

// Requests are rationed, so the rest of an answer that has begun to arrive is waited for.
void Rerequester::forget_filled(const Channel& channel, Nanos now) {
  const std::map<u64, u64>& gaps = channel.missing().ranges();
  for (auto asked = asked_.begin(); asked != asked_.end();) {
    const u64 answer_end = asked->second.answer_end;
    for (auto gap = gaps.upper_bound(asked->first); gap != gaps.end() && gap->first < answer_end; ++gap) {
      asked_.try_emplace(gap->first, Asked{now, now + kFirstRetry, 1, answer_end});
    }
    asked = gaps.contains(asked->first) ? std::next(asked) : asked_.erase(asked);
  }
}

void Rerequester::request(const Channel& channel, u64 first, u64 end, Nanos now) {
  protocol_.ask(channel, first, end, now);
  pace_.take_turn(now);
}

int Rerequester::ask(const Channel& channel, u64 from, Nanos now) {
  const std::map<u64, u64>& gaps = channel.missing().ranges();
  forget_filled(channel, now);
  const u64 requests_before = pace_.requests();
  auto gap = gaps.lower_bound(from);
  const auto is_overdue = [&] { return gap != gaps.end() && gap->first < channel.overdue_below(); };
  for (std::size_t seen = 0; seen < kGapsAtOnce && is_overdue() && pace_.allows(now); ++seen) {
    auto [first, end] = *gap++;
    if (end - first > limits_.gap_messages_max || channel.is_unavailable(first) || !note_asking(first, now)) continue;
    for (; is_overdue() && gap->second - first <= terms_.answer_messages; ++gap, ++seen) {
      note_asking(gap->first, now);
      end = gap->second;
    }
    if (terms_.answers_in_full) asked_[first].answer_end = std::min(end, first + terms_.answer_messages);
    request(channel, first, end, now);
    // An answer may be one packet. One from the middle parts a long gap in two, which then fill side by side.
    if (!terms_.answers_in_full && end - first > kUnpartedMax && asked_[first].times == 1 && pace_.allows(now)) {
      request(channel, std::midpoint(first, end), end, now);
    }
  }
  return static_cast<int>(pace_.requests() - requests_before);
}

}  // namespace depthwall
