#include "node/incidents/ledger.hpp"

namespace depthwall {

bool Ledger::try_post(const SessionNews& news) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (sessions_.empty() || sessions_.back().summary.number != news.summary.number) sessions_.emplace_back();
  if (sessions_.size() > limits_.sessions) sessions_.pop_front();
  Session& session = sessions_.back();
  session.summary = news.summary;
  for (const GapRecord& gap : news.gaps) {
    std::deque<GapRecord>& list = gap.repair == Repair::kOtherLine ? session.covered_gaps : session.other_gaps;
    if (list.size() == limits_.gaps) list.pop_front();
    list.push_back(gap);
  }
  for (const Rebuild& rebuild : news.rebuilds) {
    for (GapRecord& gap : session.other_gaps) {
      if (!rebuild.mends(gap)) continue;
      gap.repair = rebuild.repair;
      gap.until = rebuild.time;
    }
  }
  return true;
}

std::deque<Ledger::Session> Ledger::sessions() const {
  const std::scoped_lock lock(mutex_);
  return sessions_;
}

Ledger::Moment Ledger::latest() const {
  const std::scoped_lock lock(mutex_);
  if (sessions_.empty()) return {};
  return {sessions_.back().summary.number, sessions_.back().summary.timeline.latest()};
}

}  // namespace depthwall
