#include "node/sequence/lines/line_loss.hpp"

#include "node/incidents/channel_journal.hpp"

namespace depthwall {

void LineLoss::tell_journal(Line line) {
  Run& run = runs_[line];
  if (journal_ != nullptr && run.end != 0) journal_->note_delivered(line, run.first, run.end);
  run.first = run.end;
}

}  // namespace depthwall
