// A venue's journal of incidents. It follows an ingest, live or on a file, and posts what it finds to a ledger.
#pragma once

#include <memory>

#include "node/incidents/channel_journal.hpp"
#include "node/incidents/ledger.hpp"

namespace depthwall {

class Ingest;

class IncidentJournal {
 public:
  struct Config {
    Ledger::Limits limits;
    bool times_packets;  // Every one, by the time that its source gives, or else every message. It slows reading.
  };
  static constexpr Config kOfNode{{8, 10'000}, false};
  static constexpr Config kOfFile{{4096, 1'000'000}, true};

  // Before the ingest's first step, after which it must not be stepped without this.
  IncidentJournal(Ingest& ingest, const Config& config);
  IncidentJournal(const IncidentJournal&) = delete;
  IncidentJournal& operator=(const IncidentJournal&) = delete;

  // From the ingest's handlers of these names, and after its steps.
  void before_batches();
  void on_new_session();
  void step(Nanos now);

  [[nodiscard]] const std::shared_ptr<Ledger>& ledger() const { return ledger_; }
  [[nodiscard]] u64 session_number() const { return news_.summary.number; }

  // When the latest packet came, or the latest stamp where the input does not say.
  [[nodiscard]] Nanos now() const;

  // For the sequencer.
  ChannelJournal& follow(const Channel& channel, LineLoss& lines);
  void witness(ChannelJournal& channel, const Arrival& arrival);
  void note_believed(ChannelJournal& channel, const Arrival& arrival);  // It had been held as a suspect.
  void begin_behind();  // These two enclose a repair that line B brought.
  void end_behind();
  void note_downtime();
  void close_channels();  // Every one is about to be destroyed.

  // The rest are for its channels' journals.
  [[nodiscard]] Nanos time_of(const Arrival& arrival) const;
  [[nodiscard]] u32 expected_lines() const { return expected_lines_; }
  [[nodiscard]] bool is_unframed() const { return is_unframed_; }
  [[nodiscard]] bool is_line_b_behind() const { return repaired_before_.has_value(); }
  void note_beginning();
  void note_heard();
  void count_delivered(Line line, u64 messages) { unmetered_[line] += messages; }
  void count_lost(Line line, Nanos from, Nanos until, u64 messages);
  void count_outage(Line line, Nanos from, Nanos until);
  void count_lead(Line line, Nanos lead);
  void list(const GapRecord& gap) { news_.gaps.push_back(gap); }
  void list(const Rebuild& rebuild) { news_.rebuilds.push_back(rebuild); }

 private:
  struct LineCounts {
    std::array<u64, 2> packets{};
    std::array<u64, 2> wins{};
  };

  // A packet that is counted some time after it came, once it is known whose session it is of.
  struct Belated {
    Line line;
    Nanos time;
    u64 messages;
  };

  void meter(Line line, Nanos time, bool is_exact);
  void meter_stamps();
  void count(Line line, Nanos time, u64 messages, u64 packets);
  void note_session();
  [[nodiscard]] LineCounts line_counts() const;
  void count_lines(const LineCounts& counts);
  void post();

  Ingest& ingest_;
  const bool times_packets_;
  const bool is_live_;
  const bool is_unframed_;  // Its file has messages, and no packets.
  const u32 expected_lines_;
  std::shared_ptr<Ledger> ledger_;
  std::map<u8, ChannelJournal> channels_;
  std::vector<ChannelTotals> closed_channels_;
  SessionNews news_;
  std::deque<SessionNews> unposted_;        // Of sessions that have ended.
  LineCounts at_start_;                     // Of the session.
  std::optional<LineCounts> at_beginning_;  // Of a channel, in this step, which may be that of the next session.
  u64 sessions_ = 1;                        // By the sequencer's count.
  std::array<u64, 2> heard_packets_{};      // Any since then may be the next session's.
  LineCounts behind_;
  std::optional<u64> repaired_before_;
  std::array<u64, 2> unmetered_{};
  std::array<u64, 2> metered_packets_{};
  std::vector<Belated> belated_;
  u32 stamped_packets_ = 0;  // Of the ring.
  std::vector<Nanos> instants_;
  Nanos step_at_ = 0;
  Nanos post_at_ = 0;
  bool was_reloading_ = false;
  bool has_witness_ = false;
  bool has_finished_ = false;
};

}  // namespace depthwall
