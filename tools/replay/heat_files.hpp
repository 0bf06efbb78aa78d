// Chooses the files that hold the heat of a time, and sets their shifts to suit the wall's instants.
#pragma once

#include "tools/replay/file_heat.hpp"

namespace depthwall::replay {

// Of the files that a FilePlayback has. Empty if one is a pipe, since heat without it would pass for the whole.
ArchivedHeat heat_of_replay(std::vector<ReplayFile> files);

// Of the recordings of the nodes that a wall follows. They are listed again for each question.
using ListRecordings = std::function<std::vector<archive::IndexedCapture>()>;
using CurrentSpelling = std::function<std::shared_ptr<const Spelling>()>;
ArchivedHeat heat_of_archive(ListRecordings list, CurrentSpelling spelling);

}  // namespace depthwall::replay
