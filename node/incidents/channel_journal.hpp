// Works out one channel's gaps: which lines missed which messages, when, and what made them good.
//
// What the lines delivered and what was repaired are noted apart. Messages are *settled*, in order, once the books
// have passed them and a lagging line has had its time, and only then are the two put together.
#pragma once

#include <deque>
#include <optional>

#include "feeds/repair/missing_ranges.hpp"
#include "node/incidents/incidents.hpp"
#include "node/sequence/sequencing.hpp"

namespace depthwall {

class Channel;
class IncidentJournal;
class LineLoss;

class ChannelJournal {
 public:
  static constexpr Nanos kLinePatience = kSecond;  // A line has this long, or up to twice that, to deliver a message.

  ChannelJournal(IncidentJournal& journal, const Channel& channel, LineLoss& lines);

  // These come from the channel, each before it changes its own sequences.
  void begin(u64 first_due);          // Of the lines.
  void resume_at(u64 next_sequence);  // From a checkpoint, before which nothing is missing.
  void end();
  void retract(u64 end);
  void note_delivered(Line line, u64 first, u64 end);
  void note_arrival(const Arrival& arrival);  // Off the fast path.
  void note_unbuffered(u64 end) { run_.unbuffered_below = std::max(run_.unbuffered_below, end); }
  void note_given_up(Gap gap);
  void note_snapshot(u64 next_sequence);
  void note_replay();

  // The rest come from the venue's journal.
  void witness(const Arrival& arrival, Nanos time);
  void count_line(Line line);
  void note_downtime() { run_.stopped_at = announced(); }
  void catch_up(Nanos time);
  void settle_due(Nanos gap_clock);

  // Adds the channel as it stands now; or only its sequences that have ended, which are then forgotten.
  void report(SessionSummary& summary) const;
  void report_ended(std::vector<ChannelTotals>& channels);

 private:
  // Messages that no line brought in time.
  struct Mend {
    u64 end;
    Nanos time;
    Repair repair;
  };

  // The messages below `end`, and above the stretch before, were sent at about this time.
  struct Stretch {
    u64 end;
    Nanos time;
  };

  // A packet that one line has brought, and the other has yet to.
  struct Probe {
    u64 end;
    Nanos time;
    Line line;
  };

  // One run of the channel's sequence, from 1.
  struct Run {
    u64 first_due = 1;
    u64 settled = 1;
    u64 due = 1;  // The lines have had their time for everything below it.
    u64 due_next = 1;
    Nanos settle_at = 0;
    Nanos began_at = kNever;
    Nanos heard_at = 0;
    std::array<MissingRanges, 2> missed{MissingRanges(), MissingRanges()};  // By Line, as are the next five.
    std::array<u64, 2> due_from{1, 1};
    std::array<u64, 2> due_until{UINT64_MAX, UINT64_MAX};
    std::array<bool, 2> is_heard{};
    std::array<u64, 2> lost_until{};
    std::array<Nanos, 2> lost_since{};
    u64 stopped_at = 0;
    std::map<u64, u64> unheard;  // Ranges that were sent while the node was not running.
    std::map<u64, Mend> mends;   // By first sequence.
    std::deque<Rebuild> rebuilds;
    std::deque<Stretch> stretches;
    u64 replays_until = 0;
    u64 unbuffered_below = 0;
    std::optional<GapRecord> growing;
    Tally given_up;
    std::optional<Nanos> incomplete_since;
    Nanos affected_until = -1;
    std::optional<Probe> probe;
    u64 witnessed = 0;

    [[nodiscard]] bool has_begun() const { return began_at != kNever; }
  };

  [[nodiscard]] u64 announced() const;
  [[nodiscard]] bool is_in_use(Line line) const;
  [[nodiscard]] Nanos time_of(u64 sequence) const;
  void hear(u64 end, Nanos time);
  void mend(u64 first, u64 end, Repair repair);
  void mend_missing(u64 first, u64 end, Repair repair);
  void settle(u64 end);
  void settle_messages(u64 end);
  [[nodiscard]] GapRecord next_part(u64 end) const;
  void blame(const GapRecord& part);
  void add(const GapRecord& part);
  void close_gap();
  void affect(Nanos from, Nanos until);
  void rebuild(const Rebuild& rebuild);

  IncidentJournal& journal_;
  const Channel& channel_;
  LineLoss& lines_;
  Run run_;
  ChannelTotals totals_;  // Of what has been settled.
  u64 packets_heard_ = 0;
};

}  // namespace depthwall
