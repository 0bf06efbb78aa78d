// Logs what a venue's lines have lost and what was found on them. A storm takes few lines, and nothing is left out.
#pragma once

#include "node/receive/packet_source.hpp"

namespace depthwall {

class LineLog {
 public:
  // The source and the sequencer must outlive it.
  LineLog(std::string venue, const PacketSource& source, Sequencer& sequencer)
      : venue_(std::move(venue)), source_(source), sequencer_(sequencer) {}
  LineLog(const LineLog&) = delete;
  LineLog& operator=(const LineLog&) = delete;
  ~LineLog();

  void step(Nanos now);

 private:
  void log_gaps();
  void log_strays(bool with_known);
  void log_lines();
  void log_malformed(Nanos now);

  std::string venue_;
  const PacketSource& source_;
  Sequencer& sequencer_;
  Nanos look_at_ = 0;
  Nanos gaps_at_ = 0;
  Nanos known_strays_at_ = 0;
  Nanos malformed_at_ = 0;
  SequencerCounters judged_;  // As they were when malformed packets were last looked at.
  std::map<Stray, u64> said_strays_;
  u64 said_mismatches_ = 0;
  std::array<bool, 2> said_wrong_{};  // By Line.
};

}  // namespace depthwall
