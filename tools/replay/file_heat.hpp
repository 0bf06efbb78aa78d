// Makes a symbol's heat for any stretch of time, by playing files on the CPU with nobody watching.
#pragma once

#include "common/market/spelling.hpp"
#include "tools/replay/replay_file.hpp"
#include "wall/past/archived_heat.hpp"

namespace depthwall::replay {

// The last instant of the question's columns.
inline Nanos end_of(const HeatQuestion& question) { return (question.newest + 1) * question.interval - 1; }

// As an ArchivedHeat, on the calling thread. Each file's shift takes the question's instants to its own. Without a
// spelling, the symbol is as each venue spells it. If it is stopped, every column is zero.
std::unique_ptr<stage::HeatHistory> heat_in(const std::vector<ReplayFile>& files,
                                            const std::shared_ptr<const Spelling>& spelling,
                                            const HeatQuestion& question, const std::stop_token& stop);

}  // namespace depthwall::replay
