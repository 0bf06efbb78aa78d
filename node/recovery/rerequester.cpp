#include "node/recovery/rerequester.hpp"

#include <algorithm>

#include "node/recovery/gap_request.hpp"

namespace depthwall {

void Rerequester::forget_session() {
  if (server_) server_ = dial_();
  asked_.clear();
}

bool Rerequester::has_failed(const Sequencer& sequencer, Nanos now) const {
  constexpr u32 kTimesLeast = 3;  // So that a process that was frozen does not blame the server.
  if (sequencer.gap_end() - sequencer.next_sequence() > limits_.gap_messages_max) return true;
  const auto asked = asked_.find(sequencer.next_sequence());
  return asked != asked_.end() && asked->second.times >= kTimesLeast &&
         now - asked->second.first_at >= limits_.patience;
}

// False while the last request may still be answered.
bool Rerequester::note_asking(u64 first, Nanos now) {
  Asked& asked = asked_.try_emplace(first, Asked{now, now, 0}).first->second;
  if (asked.again_at > now) return false;
  asked.again_at = now + std::min(kFirstRetry << std::min(asked.times++, 8U), kSlowestRetry);
  return true;
}

int Rerequester::ask(const Sequencer& sequencer, u64 from, Nanos now) {
  constexpr u64 kReplyMessages = 28;  // That many of ITCH's longest fit in one reply, so near gaps share a request.
  const std::map<u64, u64>& gaps = sequencer.missing().ranges();
  std::erase_if(asked_, [&](const auto& asked) { return !gaps.contains(asked.first); });
  int sent = 0;
  auto gap = gaps.lower_bound(from);
  const auto is_overdue = [&] { return gap != gaps.end() && gap->first < sequencer.overdue_below(); };
  for (std::size_t seen = 0; seen < kGapsAtOnce && is_overdue() && turns_used_until_ <= now; ++seen) {
    auto [first, end] = *gap++;
    if (end - first > limits_.gap_messages_max || !note_asking(first, now)) continue;
    for (; is_overdue() && gap->second - first <= kReplyMessages; ++gap, ++seen) {
      note_asking(gap->first, now);
      end = gap->second;
    }
    if (!server_) server_ = dial_();
    server_->send(gap_request(sequencer.feed(), sequencer.session(), first, end));
    // A tenth of a second's requests may go at once.
    turns_used_until_ = std::max(turns_used_until_, now - kSecond / 10) + kSecond / limits_.per_second;
    ++requests_;
    ++sent;
  }
  return sent;
}

int Rerequester::receive(Sequencer& sequencer) {
  int replies = 0;
  for (; server_ && replies < 256; ++replies) {
    const std::size_t bytes = server_->receive(reply_);
    if (bytes == 0) break;
    sequencer.offer_copy(kRepair, std::span(reply_).first(bytes), unix_now());
  }
  return replies;
}

int Rerequester::step(Sequencer& sequencer, u64 from, Nanos now) {
  if (now < look_at_) return 0;
  // Each look is a system call. With no gap, only replies that came too late can be waiting.
  look_at_ = now + (sequencer.missing().ranges().empty() ? kMillisecond : 20 * kMicrosecond);
  const int replies = receive(sequencer);
  return replies + ask(sequencer, from, now);
}

}  // namespace depthwall
